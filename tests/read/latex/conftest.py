import pytest

from lemmata.read.latex import Scope, read_claims
from lemmata.terms import Header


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
