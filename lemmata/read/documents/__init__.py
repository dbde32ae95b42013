"""Papers, notes and notebooks, as steps to check. A document is data: nothing in it is run.

`tex` and `markdown` give pieces; `layout` and `chains` split a display; `reading` and `displays`
decide what each relation is, from the `facts` in scope; a `Step` is parsed only when it is checked.
"""

from .folders import SUFFIXES, documents_in

__all__ = ["SUFFIXES", "documents_in"]
