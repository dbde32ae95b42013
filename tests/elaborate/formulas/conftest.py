import pytest

from lemmata.core import Header
from lemmata.elaborate.formulas import Scope, read_claims


@pytest.fixture
def read():
    """Reads "claim ;; assumption ;; ..."."""

    def read(written):
        text, *conditions = written.split(" ;; ")
        scope = Scope()
        for condition in conditions:
            scope = scope.assume(condition)
        return read_claims(text, scope, Header("c", line=10))

    return read
