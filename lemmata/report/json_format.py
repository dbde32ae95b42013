"""report.json, the contract for outside scripts, and its reading as a baseline."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..core import (
    Counterexample,
    DomainGap,
    Fix,
    Header,
    Highlight,
    Place,
    Premise,
    Result,
    UsageError,
)
from ..core.outcome import is_finding
from .record import VERDICTS, Report

SCHEMA = 1
BASELINE_SCHEMA = 2
_IN_A_BASELINE = (
    "id", "file", "kind", "verdict", "expected", "statement", "assumptions", "reason", "points",
    "counterexample", "domain_gap", "trivial", "details",
)  # fmt: skip


def render(report: Report) -> str:
    return _dump(
        {
            "schema": SCHEMA,
            "seed": report.seed,
            "summary": report.summary,
            "checked": report.checked,
            "findings": len(report.findings),
            "results": [_fields(result) for result in report.results],
        }
    )


def render_result(result: Result) -> str:
    return _dump(_fields(result))


def render_baseline(results: Iterable[Result]) -> str:
    """One line a claim, without line numbers, so that a diff shows just what was accepted."""
    entries = (
        {name: fields[name] for name in _IN_A_BASELINE if fields[name] or name == "expected"}
        for fields in map(_fields, results)
    )
    lines = ",\n".join(json.dumps(entry, allow_nan=False) for entry in entries)
    return f'{{"schema": {BASELINE_SCHEMA}, "results": [\n{lines}\n]}}\n'


def load(path: Path) -> Report:
    """A report or a baseline written earlier. Figures are not in it."""
    try:
        data = json.loads(path.read_bytes())
        if data["schema"] not in (SCHEMA, BASELINE_SCHEMA):
            raise UsageError(f"{path} has schema {data['schema']}; this version reads 1 and 2")
        entries = data["results"]
        is_first_release = data["schema"] == 1 and not any("inferred" in e for e in entries)
        return Report(data.get("seed", 0), list(map(_result, entries)), is_first_release)
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise UsageError(f"{path} is not a lemmata report: it lacks the field {error}") from error
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise UsageError(f"{path} is not a lemmata report: {error}") from error


def _dump(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=1, allow_nan=False) + "\n"


def _fields(result: Result) -> dict[str, Any]:
    header = result.header
    return {
        "id": header.id,
        "kind": result.kind,
        "file": header.file,
        **({} if header.cell is None else {"cell": header.cell}),
        "line": header.line,
        "verdict": result.verdict,
        "expected": header.expected,
        "finding": is_finding(result),
        "statement": result.statement,
        "understood": result.understood,
        "assumptions": result.assumptions,
        "inferred": result.inferred,
        "method": result.method,
        "trusts": result.trusts,
        "reason": result.reason,
        "points": result.points,
        "counterexample": result.counterexample and asdict(result.counterexample),
        "fixes": [asdict(fix) for fix in result.fixes],
        "domain_gap": result.domain_gap and asdict(result.domain_gap),
        "trivial": result.trivial,
        "source": header.source,
        "note": header.note,
        "refutes": header.refutes,
        "name": header.name,
        "highlight": header.highlight and asdict(header.highlight),
        "document": header.document,
        "section": header.section,
        "rests_on": [{**asdict(p.place), "statement": p.statement} for p in result.rests_on],
        "residue": result.residue,
        "details": _finite(result.details),
    }


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become strings."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _result(fields: dict[str, Any]) -> Result:
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    example, gap = fields.get("counterexample"), fields.get("domain_gap")
    placed = ("file", "line", "expected", "cell", "source", "note", "document", "refutes", "name")
    highlight = fields.get("highlight")
    plain = ("kind", "statement", "understood", "method", "reason", "points", "trivial", "details")
    return Result(
        Header(
            fields["id"],
            **{name: fields[name] for name in placed if name in fields},
            section=tuple(fields.get("section", ())),
            highlight=highlight
            and Highlight(**highlight | {"corrects": tuple(highlight["corrects"])}),
        ),
        fields["verdict"],
        assumptions=tuple(fields.get("assumptions", ())),
        inferred=tuple(fields.get("inferred", ())),
        trusts=tuple(fields.get("trusts", ())),
        counterexample=example and Counterexample(example["at"], example["lhs"], example["rhs"]),
        fixes=tuple(map(_fix, fields.get("fixes", ()))),
        rests_on=tuple(
            Premise(Place(premise["file"], premise["line"], premise["cell"]), premise["statement"])
            for premise in fields.get("rests_on", ())
        ),
        residue=fields.get("residue"),
        domain_gap=gap and DomainGap(gap["at"], gap["undefined"], gap["assume"]),
        **{name: fields[name] for name in plain if name in fields},
    )


def _fix(fields: dict[str, Any]) -> Fix:
    assume = tuple(fields.get("assume", ()))
    kind = fields.get("kind", "assumption" if assume else "term")
    span, new_span = (fields.get(name) and tuple(fields[name]) for name in ("span", "new_span"))
    stated = fields["edit"], fields["statement"], fields["verdict"]
    return Fix(*stated, assume, kind, span, new_span, fields.get("typed"))
