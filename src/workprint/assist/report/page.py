"""report.html: one file that needs nothing else, with each failure's frame inside it."""

import base64
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from workprint.assist.configuration import LATENCIES
from workprint.assist.journal import RunJournal, save_json
from workprint.assist.oracle import score
from workprint.assist.report import plots, tables
from workprint.assist.report.figures import REPORT_FILE, AssistantReport
from workprint.assist.summary import by_mode
from workprint.capture.files import write_atomically

PAGE_FILE = "report.html"


def write_report(journal: RunJournal, report: AssistantReport) -> None:
    scores = [score(journal.plan, sample) for sample in journal.samples]
    limits = report.verdict.frozen.review.thresholds.thresholds.modes if report.verdict else {}
    drawn = [
        plots.plot(
            tables.TITLES[name],
            {mode: [each.latencies[name] for each in its] for mode, its in by_mode(scores).items() if its},
            {mode: each.latency_ms[name] for mode, each in limits.items()},
        )
        for name in LATENCIES
    ]

    def picture(sha256: str) -> str | None:
        path = journal.frame_path(sha256)
        return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode() if path.exists() else None

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template(PAGE_FILE).render(
        report=report,
        tables=tables,
        plots=drawn,
        area=plots,
        missed=[each for each in scores if each.misses],
        picture=picture,
        assistant=msgspec.json.encode(report.configuration.setup.assistant).decode(),
    )
    write_atomically(journal.folder / PAGE_FILE, page.encode())
    save_json(journal.folder / REPORT_FILE, report)
