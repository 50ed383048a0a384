"""Renders the pages that need a replay. Each function runs in a worker, and `values` is what the route has read."""

import base64
import hashlib
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from workprint.console.rendering import STATIC, render
from workprint.server.installation import Installation

if TYPE_CHECKING:
    from workprint.console.session.briefing import Briefing

Values = dict[str, Any]

_REPORT_STYLES = ("tokens", "base", "components", "origins", "answer", "timeline", "conversation", "details", "report")


def draw(installation: Installation, template: str, session_id: str, values: Values) -> str:
    return render(template, b=_briefing(installation, session_id, values), interactive=True, **values)


def draw_line(installation: Installation, session_id: str, path: str, number: int, ms: int, values: Values) -> str:
    from workprint.analysis.evidence.lines import line_history

    briefing = _briefing(installation, session_id, values)
    history = line_history(briefing.facts, briefing.citations, briefing.real_path(path), number, ms)
    return render("session/line.html", b=briefing, line=history, file=path, number=number, interactive=True, **values)


def draw_comparison(installation: Installation, session_ids: list[str], values: Values) -> str:
    briefings = [_briefing(installation, session_id, values) for session_id in session_ids]
    return render("compare.html", briefings=briefings, interactive=False, **values)


def draw_report(installation: Installation, session_id: str, values: Values) -> str:
    """Renders the report as one self-contained file, with its own content security policy since no server sends one."""
    styles = "".join((STATIC / "css" / f"{name}.css").read_text("utf-8") for name in _REPORT_STYLES)
    digest = base64.b64encode(hashlib.sha256(styles.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    briefing = _briefing(installation, session_id, values)
    return render("report.html", b=briefing, styles=Markup(styles), policy=policy, interactive=False, **values)


def _briefing(installation: Installation, session_id: str, values: Values) -> "Briefing":
    # Imported here so that the process which serves requests never loads analysis.
    from workprint.console.session.briefing import Briefing

    return Briefing(installation, session_id, values["names"])
