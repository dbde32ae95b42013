import pytest

from lemmata import crosscheck
from lemmata.core import Settings


@pytest.fixture
def run():
    def run(formula, function, assume=(), points=300, **options):
        check = crosscheck("check", formula, function, assume=assume, **options)
        (result,) = check.run(Settings(points=points)) if hasattr(check, "run") else [check]
        assert result.kind == "code"
        return result

    return run
