"""A record behaves as the frozen dataclass that it stands for."""

import copy
import inspect
import pickle
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from lemmata.core import Place
from lemmata.core.records import record


@record
class Own:
    name: str
    size: int = 1
    notes: list = field(default_factory=list, hash=False)
    origin: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Usual:
    name: str
    size: int = 1
    notes: list = field(default_factory=list, hash=False)
    origin: str = field(default="", compare=False, repr=False)


@pytest.mark.parametrize(
    "observe",
    [
        lambda cls: asdict(cls("a", notes=[2])),
        lambda cls: asdict(replace(cls("a", origin="b"), size=3)),
        lambda cls: repr(cls("a")).partition("(")[2],
        lambda cls: hash(cls("a", 2, [1], "b")),
        lambda cls: [cls("a") == x for x in (cls("a", origin="b"), cls("a", notes=[1]), "a")],
        lambda cls: cls("a").notes is cls("a").notes,
        lambda cls: asdict(copy.deepcopy(cls("a", 2, [1], "b"))),
        lambda cls: list(inspect.signature(cls).parameters),
        lambda cls: cls.__match_args__,
    ],
)
def test_it_agrees_with_a_dataclass(observe):
    assert observe(Own) == observe(Usual)


def test_it_can_be_pickled():
    assert pickle.loads(pickle.dumps(Place("a.md", 3, 1))) == Place("a.md", 3, 1)


def test_it_is_frozen_and_checks_its_arguments():
    with pytest.raises(FrozenInstanceError):
        Own("a").size = 2
    with pytest.raises(TypeError, match=r"Own.__init__.*'name'"):
        Own()


def test_records_of_two_classes_differ():
    @record
    class Empty:
        pass

    @record
    class Other:
        pass

    assert Empty() == Empty() != Other()
