"""One file a family of mathematics. Each lists its `ENTRIES`, and is found by being here.

The earlier stages see the entries only through the tables of `core/vocabulary.py`. The families
in `special/` are loaded when one of their names, which start with a capital, is first needed.
"""
