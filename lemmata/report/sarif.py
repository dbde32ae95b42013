"""SARIF 2.1.0, with the fields that GitHub's code scanning requires."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from ..core import Result
from ..core.outcome import HOLDS, is_finding, loses_accuracy
from . import wording
from .record import Report

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# Each rule's id, with what it means and what to do.
_RULES = {
    "refuted": ("A claim is false.", "Correct the claim, or add the assumption that it needs."),
    "suspect": (
        "An unmarked step fails, and one small edit repairs it.",
        "Apply the fix, or mark the display as `given` if it is a premise.",
    ),
    "undecided": ("An asserted claim was not decided.", "Add what the reason asks for."),
    "domain-gap": (
        "One side of a claim is undefined on a whole region.",
        "Add the assumption that closes the gap.",
    ),
    "stale-erratum": (
        "A known erratum is no longer refuted.",
        "If it was corrected, mark it as a claim.",
    ),
    "error": ("Python code could not be loaded or run.", "Repair the code that the reason names."),
    "regression": (
        "A result is worse than in the baseline.",
        "Restore the claim, or renew the baseline if the change is meant.",
    ),
    "lost-accuracy": (
        "Code follows its formula, but loses digits in some region.",
        "Use a stable form there, or bound the inputs.",
    ),
    "lint": ("A formula is malformed.", "Check its brackets, indices and differentials."),
}


def render(report: Report) -> str:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": meaning},
            "fullDescription": {"text": f"{meaning} {remedy}"},
            "help": {"text": remedy},
        }
        for name, (meaning, remedy) in _RULES.items()
    ]
    seen: Counter[str] = Counter()
    results = [_entry(result, seen) for result in (*report.findings, *report.warnings)]
    run = {
        "tool": {"driver": {"name": "lemmata", "rules": rules}},
        "results": results,
        "properties": {"seed": report.seed, "summary": report.summary},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _rule(result: Result) -> str:
    if not is_finding(result):
        return "lost-accuracy" if loses_accuracy(result) else "lint"
    if "regression" in result.details:
        return "regression"
    if result.header.expected == "refuted" and result.verdict != "error":
        return "stale-erratum"
    if result.verdict in HOLDS:
        return "domain-gap"
    return result.verdict if result.verdict in _RULES else "undecided"


def _entry(result: Result, seen: Counter[str]) -> dict[str, Any]:
    header = result.header
    # The fingerprint leaves out the line, so that an alert follows its formula when text moves.
    digest = hashlib.sha256(ascii((header.file, result.statement)).encode()).hexdigest()[:16]
    seen[digest] += 1
    text = wording.message(result)
    if header.cell is not None:
        text += f"\nin cell {header.cell}, line {header.line}"
    entry = {
        "ruleId": _rule(result),
        "level": "error" if is_finding(result) else "warning",
        # In a SARIF message, an unescaped [text](target) is a link, and {0} a placeholder.
        "message": {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")},
        # GitHub's own key, primaryLocationLineHash, is for its uploader to set.
        "partialFingerprints": {"statementHash/v1": f"{digest}:{seen[digest]}"},
    }
    if not header.file:
        return entry
    line = wording.line_in_file(result)
    location = {
        "artifactLocation": {"uri": quote(PurePath(header.file).as_posix(), errors="replace")},
        "region": {"startLine": line, "startColumn": 1, "endLine": line + 1, "endColumn": 1},
    }
    return entry | {"locations": [{"physicalLocation": location}]}
