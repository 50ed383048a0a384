"""The reference page of signals and flags, made from their docstrings: `python -m workprint.analysis.catalogue`."""

from workprint.analysis.integrity import CHECKS
from workprint.analysis.signals import CATEGORIES
from workprint.analysis.signals.registry import described

_INTRODUCTION = """\
# Signals and flags

Signals describe a session. None of them is an input to HACI, which [scoring](scoring.md) explains.

A signal is null where the evidence is absent: none of its streams was recorded, or there was nothing to take a mean or
a share of. It is `partial` where events were lost from its streams or it rests on a stand-in. Each comes with the ids
of up to 8 events behind it. Times leave out sleep, and edits are measured in UTF-16 units.

| kind | meaning |
|---|---|
| direct | counted from events |
| derived | calculated from events |
| inferred | rests on a judgement, such as a prompt's intent |
| controlled-only | sees only what happened in recorded tools |

This page is made from the code: `python -m workprint.analysis.catalogue > docs/signals.md`.
"""


def catalogue() -> str:
    rows = [_INTRODUCTION]
    for category in CATEGORIES:
        rows += [f"## {category.name}\n", "| signal | unit | kind | streams | definition |", "|---|---|---|---|---|"]
        rows += [
            f"| `{signal.name}` | {signal.unit} | {signal.classification} | {', '.join(signal.sources)} "
            f"| {signal.description} |"
            for signal in category.definitions
        ]
        rows.append("")
    rows += ["## Flags\n", "| flag | verdict | raised when |", "|---|---|---|"]
    rows += [f"| `{check.__name__}` | {verdict} | {described(check)} |" for check, verdict in CHECKS]
    return "\n".join(rows)


if __name__ == "__main__":
    print(catalogue())
