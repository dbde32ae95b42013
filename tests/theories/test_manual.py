"""The tables of `docs/functions.md` say what the entries say."""

import re
from pathlib import Path

import pytest

from lemmata.core import FUNCTIONS

PAGE = Path(__file__).parents[2] / "docs" / "functions.md"
LISTED = re.findall(r"`([A-Z][a-z]\w+)\(([\w, ]+)\)`", PAGE.read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "parameters"), LISTED)
def test_a_listed_function_takes_the_listed_arguments(name, parameters):
    assert FUNCTIONS[name].parameters.split() == parameters.split(", ")
