"""An entry gives a meaning to notation or to words, and no other file has to know of it."""

import pytest

from lemmata.core import Settings, apply
from lemmata.core.meanings import Notation, Property
from lemmata.core.vocabulary import NOTATIONS, PROPERTIES
from lemmata.elaborate.formulas import Unreadable, theories
from lemmata.provers.decide import decide


def clipped(reader, node):
    return apply("max", *map(reader.value, node.args)) if node.value == r"\oplus" else None


def bounded(reader, subject, bound):
    return apply("le", apply("norm", reader.value(subject), value="2"), reader.value(bound))


@pytest.fixture
def entries(monkeypatch):
    monkeypatch.setitem(NOTATIONS.common, "tropical", Notation("tropical", "infix", clipped))
    monkeypatch.setitem(PROPERTIES.common, "# short", Property("# short", bounded, "vector"))
    theories.notations.cache_clear()
    yield
    theories.notations.cache_clear()


@pytest.mark.parametrize(
    ("written", "holds"),
    [
        (r"a \oplus b \ge a", True),
        (r"a \oplus b \le a", False),
        (r"x^\top x \le R^2 ;; x \text{ is } R\text{-short}", True),
        (r"x^\top x \le R ;; x \text{ is } R\text{-short}", False),
    ],
)
def test_an_entry_gives_a_meaning(entries, read, written, holds):
    (claim,) = read(written)
    assert decide(claim, Settings()).verdict in (("proved", "tested") if holds else ("refuted",))


def test_what_no_entry_takes_is_still_refused(entries, read):
    (result,) = read(r"a \ominus b = a")
    assert result.verdict == "open"
    with pytest.raises(Unreadable, match='cannot read "tall"'):
        read(r"x = x ;; x \text{ is tall}")
