"""Properties of code on structured inputs, recorded as results.

A property is a function that asserts, or that returns whether it holds.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction, signature
from typing import Any

from ..core import Counterexample, Diagram, Expectation, Header, Plot, Result, Settings, UsageError
from ..core.records import record
from ..elaborate.python.inputs import caller_header, caller_syntax
from ..kernel import conclude
from ..kernel.evidence import Oracle
from .authored import conditions_as_latex, describe_error, seed_for, show, words
from .reach import digest, fingerprint, own_fingerprint

Test = Callable[..., object]
Figures = Callable[[], Iterable[Plot | Diagram]]
Cases = Iterable[Any] | Callable[[], Iterable[Any]]
_MOST_FAILING = 20
_SYMPY_TRUTHS = ("BooleanTrue", "BooleanFalse")


@record
class _Failure:
    at: dict[str, str]
    error: Exception


@dataclass(slots=True)
class _Trials:
    """Calls the property, counts the inputs that it accepted, and keeps the last failure."""

    test: Test
    passed: int = 0
    failure: _Failure | None = None
    misuse: str | None = None
    answers: set[bool] = field(default_factory=set)
    """For each kind of answer so far, whether it is None."""
    failing: list[int] | None = None
    """The positions of all the listed cases that fail, if the search is to go on after one."""

    def attempt(self, args: Sequence[Any], keywords: Mapping[str, Any]) -> None:
        from hypothesis.errors import UnsatisfiedAssumption

        signature(self.test, follow_wrapped=False).bind(*args, **keywords)  # or it never starts
        try:
            answer = self.test(*args, **keywords)
            truths = [True] if answer is None else self._truths(answer)
            self.answers.add(answer is None)
            if len(self.answers) > 1 and all(truths):  # a branch may lack its `return False`
                self.misuse = (
                    "the property returns a truth value for some inputs, and None for others"
                )
            if self.misuse or not all(truths):
                raise AssertionError(f"the property returned {show(answer)}")
        except (UnsatisfiedAssumption, MemoryError):
            raise
        except Exception as error:
            names = list(signature(self.test).parameters)
            names += [f"argument {k + 1}" for k in range(len(names), len(args))]
            given = {**dict(zip(names, args, strict=False)), **keywords}
            self.failure = _Failure({name: show(value) for name, value in given.items()}, error)
            raise
        self.passed += len(truths) > 0

    def _truths(self, answer: Any) -> Any:
        """A tuple or a generator would be true whatever it holds."""
        import numpy as np

        truths = np.asarray(answer if type(answer).__name__ not in _SYMPY_TRUTHS else bool(answer))
        if truths.dtype != bool and truths.size:
            self.misuse = f"a property returns None or truth values, not {show(answer)}"
        return truths.ravel()


@record
class _Property:
    header: Header
    test: Test
    search: Callable[[_Trials, int], str | None]
    """Feeds the trials, given a seed. Returns why the search is void, if it is."""
    method: str
    statement: str | None
    assume: Sequence[object]
    figures: Figures | None = field(repr=False)
    drawn_from: str = ""
    """Its strategies, as they are written."""
    cases: Cases = ()

    def run(self, settings: Settings) -> list[Result]:
        trials, listed = _Trials(self.test), digest(self.cases)
        # A baseline must tell a second failing case from the one that it has accepted.
        trials.failing = [] if self.header.expected == "holds" else None
        void = self.search(trials, seed_for(self.header, settings))
        summary = (self.test.__doc__ or self.test.__name__.replace("_", " ")).strip()
        result = self._judge(trials, trials.misuse or void)
        marks = {"property": own_fingerprint(self.test) + self.drawn_from}
        marks |= {} if self.drawn_from else {"listed": listed}
        return [
            replace(
                result,
                details=result.details | marks,
                kind="code",
                statement=self.statement or words(summary.split("\n\n")[0]),
                assumptions=conditions_as_latex(self.assume),
                points=trials.passed,
                figures=tuple(self.figures()) if self.figures else (),
            )
        ]

    def _judge(self, trials: _Trials, void: str | None) -> Result:
        failure = trials.failure
        if void is None and failure is None and trials.passed == 0:
            void = "no input was tested: there were none, or the property rejected them all"
        if void is not None:
            return Result(self.header, "open", method=self.method, reason=void)
        if failure is None:
            return Result(self.header, "tested", method=self.method, trusts=("python",))
        what = describe_error(failure.error)
        if could_not_run(failure.error):
            reason = f"the property could not be run: {what}"
            return Result(self.header, "error", method=self.method, reason=reason)
        if self.header.expected == "refuted" and not isinstance(failure.error, AssertionError):
            # Otherwise a typing slip would keep a negative control green for ever.
            reason = f"a negative control must fail an assertion, but this one raised {what}"
            return Result(self.header, "open", method=self.method, reason=reason)
        example = Counterexample(failure.at, "the property holds", what)
        details = {"fingerprint": fingerprint(self.test)}
        details |= {"failing cases": show(trials.failing)} if trials.failing else {}
        return conclude(self.header, Oracle("python", self.method, example), details=details)


def could_not_run(error: BaseException) -> bool:
    """Whether something is missing from the machine or the program, which refutes nothing."""
    return isinstance(error, ImportError | SyntaxError | OSError) or type(error) is NameError


def for_all(
    id: str,
    *strategies: Any,
    examples: int = 100,
    assume: Sequence[object] = (),
    expected: Expectation = "holds",
    statement: str | None = None,
    figures: Figures | None = None,
    source: str | None = None,
    note: str | None = None,
    **named_strategies: Any,
) -> Callable[[Test], _Property]:
    """Check the decorated property on inputs drawn from Hypothesis strategies.

    `assume` and `statement` are for the report: the strategies decide what is drawn.
    """
    header = caller_header(id, expected, source, note)
    if examples < 1 or not (strategies or named_strategies):
        raise UsageError(f"{id}: for_all needs at least one strategy and one example")

    def search(trials: _Trials, seed: int) -> str | None:
        return _search_with_hypothesis(trials, seed, examples, strategies, named_strategies)

    method, drawn_from = "Hypothesis property", _digest(caller_syntax(), named_strategies)
    return lambda test: _Property(
        header, _plain_function(id, test), search, method, statement, assume, figures, drawn_from
    )


def _digest(call: ast.Call | None, named: Mapping[str, Any]) -> str:
    """Of the strategies in a call of `for_all`."""
    nodes = [*call.args[1:], *(k for k in call.keywords if k.arg in named)] if call else []
    return digest(list(map(ast.unparse, nodes)))


def for_each(
    id: str,
    cases: Cases,
    *,
    assume: Sequence[object] = (),
    expected: Expectation = "holds",
    statement: str | None = None,
    figures: Figures | None = None,
    source: str | None = None,
    note: str | None = None,
) -> Callable[[Test], _Property]:
    """Check the decorated property on every case, in order, and show the first that fails.

    `cases` is a collection, or a function that builds one when the check runs. A case is
    unpacked if the property has several parameters.
    """
    header = caller_header(id, expected, source, note)
    if isinstance(cases, Iterator):
        cases = list(cases)  # so that a second run sees them too

    def search(trials: _Trials, seed: int) -> None:
        _search_in_order(trials, cases() if callable(cases) else cases)

    return lambda test: _Property(
        header,
        _plain_function(id, test),
        search,
        "every listed case",
        statement,
        assume,
        figures,
        cases=cases,
    )


def _plain_function(id: str, test: Test) -> Test:
    if isgeneratorfunction(test) or iscoroutinefunction(test) or isasyncgenfunction(test):
        raise UsageError(f"{id}: a property cannot yield or be async: its body would never run")
    return test


def _search_in_order(trials: _Trials, cases: Iterable[Any]) -> None:
    from hypothesis.errors import UnsatisfiedAssumption

    required = [p for p in signature(trials.test).parameters.values() if p.default is p.empty]
    first = None
    for position, case in enumerate(cases):
        try:
            trials.attempt(tuple(case) if len(required) > 1 else (case,), {})
        except UnsatisfiedAssumption:
            continue
        except Exception:
            if trials.failure is None:
                raise
            if trials.failing is None or trials.misuse:
                return
            first = first or (trials.failure, trials.passed)
            trials.failing.append(position)
            if len(trials.failing) == _MOST_FAILING:
                break
    trials.failure, trials.passed = first or (None, trials.passed)


def _search_with_hypothesis(
    trials: _Trials, seed: int, examples: int, unnamed: Sequence[Any], named: Mapping[str, Any]
) -> str | None:
    import hypothesis
    from hypothesis import strategies as st
    from hypothesis.errors import Flaky, InvalidArgument, Unsatisfiable

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=examples,
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(st.tuples(*unnamed), st.fixed_dictionaries(dict(named)))
    def attempt(args: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        trials.attempt(args, keywords)

    try:
        with _without_local_constants():
            attempt()
    except Unsatisfiable:
        pass
    except Flaky:
        return "the property failed, then passed on the same input: draw its seeds as inputs"
    except InvalidArgument as error:
        return f"a strategy is invalid: {error}"
    except Exception as error:
        # The last call replays the shrunk input, so a genuine failure is the one just recorded.
        if trials.failure is None or trials.failure.error is not error:
            raise
    return None


def _without_local_constants() -> AbstractContextManager[object]:
    """Stop Hypothesis from drawing the literals of whichever modules happen to be loaded.

    They differ between workers, which would change the inputs, and it caches them on disk. It has
    no setting for this. If a later version drops the name, properties still run, and a test fails.
    """
    from unittest.mock import patch

    name = "hypothesis.internal.conjecture.providers.is_local_module_file"
    return patch(name, lambda file: False, create=True)
