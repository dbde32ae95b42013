"""reStructuredText, with the directives and roles of Sphinx."""

from lemmata.syntax.documents.pieces import Directive, Display, Inline, Opening, Section, Unread
from lemmata.syntax.documents.rst import rst_pieces

PAGE = r"""
Squares
=======

Let :math:`a > 0`, as in :eq:`square`.

.. audit: claim square

.. math::
   :label: square

   (a + b)^2 = a^2
      + 2ab + b^2

   a^0 = 1

.. note:: A remark.

   .. audit: claim slip

   .. math:: (a - b)^2 = a^2 - b^2

.. prf:theorem:: Cubes

   .. math:: a^3 > 0

.. code-block:: rst

   .. audit: claim

   .. math:: 1 = 2

..
   .. math:: 2 = 3

.. raw:: html
   :file: missing.html

.. include:: more.rst
"""


def test_the_pieces_and_their_lines(project):
    project.write("page.rst", PAGE)
    project.write("more.rst", "Sums\n====\n\n.. math:: a + a = 2a\n\n.. include:: page.rst\n")
    pieces = rst_pieces(project.folder / "page.rst")

    def of(kind):
        return [piece for piece in pieces if isinstance(piece, kind)]

    assert [(" ".join(d.text.split()), d.place.line, d.label) for d in of(Display)] == [
        ("(a + b)^2 = a^2 + 2ab + b^2", 11, "square"),
        ("a^0 = 1", 14, None),
        ("(a - b)^2 = a^2 - b^2", 20, None),
        ("a^3 > 0", 24, None),
        ("a + a = 2a", 4, None),
    ]
    assert [(d.argument, d.place.line) for d in of(Directive)] == [("square", 6), ("slip", 18)]
    assert [(i.text, i.spot.before.strip()) for i in of(Inline)] == [("a > 0", "Let")]
    assert [section.title for section in of(Section)] == ["Squares", "Sums"]
    assert [opening.title for opening in of(Opening)] == ["Theorem (Cubes)"]
    assert [(u.place.line, u.is_finding) for u in of(Unread)] == [(28, False)]


def test_an_audit(project):
    project.write("page.rst", PAGE)
    project.write("more.rst", "A paragraph\n.. audit: claim\n")
    assert project.lemmata("audit", "page.rst", "--jobs", "1") == 1
    verdicts = project.verdicts()
    assert (verdicts["square"], verdicts["slip"]) == ("proved", "refuted")
    assert "not read where it stands" in project.out
