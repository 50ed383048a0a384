"""The `assist` commands, which calibrate and qualify an assistant that watches a screen."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from workprint.assist.store import QualificationStore

app = typer.Typer(
    name="assist",
    help="Qualify an assistant that watches a screen: calibrate, review, freeze, qualify.",
    no_args_is_help=True,
)

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The calibration's folder.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**53 - 1, metavar="N", help="Default: a fresh random one.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


@app.command()
def calibrate(
    assistant: Annotated[
        str, typer.Option(help="ocr, constant or blind; an OpenAI-compatible address ending in /v1; or a command.")
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="A new folder, or one to carry on with.")],
    samples: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Scenarios in each mode.")] = 60,
    model: Annotated[str | None, typer.Option(help="An endpoint's name for the model.")] = None,
    setting: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A field for an endpoint's requests. Repeatable.")
    ] = None,
    model_files: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Weights to hash into the model digest. Repeatable.")
    ] = None,
    delay_ms: Annotated[int, typer.Option(min=0, max=600_000, metavar="MS", help="Slow a built-in assistant.")] = 0,
    interval_ms: Annotated[
        int, typer.Option(min=10, max=600_000, metavar="MS", help="Between periodic requests.")
    ] = 500,
    timeout_ms: Annotated[
        int, typer.Option(min=100, max=3_600_000, metavar="MS", help="The time limit for a reply.")
    ] = 30_000,
    guest_image: Annotated[str | None, typer.Option(help="The virtual machine's image, for the record.")] = None,
    host_reserve: Annotated[str | None, typer.Option(help="What the host keeps for itself, for the record.")] = None,
    on_screen: Annotated[bool, typer.Option("--on-screen", help="On Linux, use $DISPLAY, not a private one.")] = False,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Measure an assistant in all three modes. This never qualifies it."""
    from workprint.assist import calibrating
    from workprint.assist.assistants.identity import choose
    from workprint.assist.configuration import Setup
    from workprint.assist.report.page import PAGE_FILE
    from workprint.assist.report.terminal import measure_with_progress, print_report

    setup = Setup(
        assistant=choose(assistant, model, dict(map(_setting, setting or [])), model_files or [], delay_ms),
        interval_ms=interval_ms,
        timeout_ms=timeout_ms,
        on_screen=on_screen,
        guest_image=guest_image,
        host_reserve=host_reserve,
    )
    report = calibrating.calibrate(_store(), output, setup, samples, seed, measure_with_progress)
    if as_json:
        _print_json(report)
        return
    print_report(report)
    typer.echo(f"Report: {output / PAGE_FILE}\nNext: workprint assist review {output}")


@app.command()
def review(
    folder: Folder,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Approve as this person, unasked.")] = None,
    change: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[MODE.]MEASURE=VALUE", help="Such as periodic.action=900. Repeatable."),
    ] = None,
    percentile: Annotated[Literal["50", "95"] | None, typer.Option(help="Of the latencies. Default: 95.")] = None,
    samples: Annotated[
        int | None,
        typer.Option(min=1, max=100_000, metavar="N", help="For qualify, in each mode. Default: 59 or more."),
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Start from the thresholds approved for another calibration.")
    ] = None,
    note: Annotated[str, typer.Option(help="Why these thresholds.")] = "",
) -> None:
    """Choose thresholds, starting from a proposal, and record who approved them."""
    from functools import reduce

    from workprint.assist import calibrating, thresholds
    from workprint.assist.report import tables
    from workprint.assist.report.terminal import ask_reviewer, print_report, print_table

    if like and (percentile or samples):
        raise typer.BadParameter("It brings its own percentile and samples.", param_hint="--like")
    report = calibrating.read_calibration(_store(), folder)
    limit = report.configuration.setup.timeout_ms
    if like:
        start = calibrating.read_review(like).thresholds.thresholds
    else:
        start = thresholds.propose(report.modes, limit, 50 if percentile == "50" else 95, samples)
    chosen = reduce(thresholds.changed, change or [], start)
    thresholds.validate_thresholds(chosen, limit)
    print_report(report)
    typer.echo(f"Data   {report.data_digest}\nMethod {report.configuration.method_digest}")
    typer.echo(f"Model  {report.configuration.model.digest}, of {report.configuration.model.covers}")
    print_table(tables.limits(chosen))
    if reviewer is None:
        chosen, reviewer = ask_reviewer(chosen, limit)
    reviewed = calibrating.approve(folder, report, chosen, reviewer, note)
    typer.echo(f"\nApproved by {reviewed.reviewer}.\nNext: workprint assist freeze {folder}")


@app.command()
def freeze(folder: Folder) -> None:
    """Sign the reviewed thresholds as this installation's next version."""
    from workprint.assist import calibrating

    frozen = calibrating.freeze(_store(), folder)
    typer.echo(f"Froze version {frozen.version} of the thresholds, for {frozen.review.basis.subject}.")
    typer.echo(f"Signed with key {frozen.public_key}\nNext: workprint assist qualify")


@app.command()
def qualify(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Use this calibration's thresholds. Default: the newest.")
    ] = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """Run fresh scenarios against the frozen thresholds. Exits 0 only if every mode meets them."""
    from workprint.assist import qualifying
    from workprint.assist.report.page import PAGE_FILE
    from workprint.assist.report.terminal import measure_with_progress, print_report

    store = _store()
    report = qualifying.qualify(store, folder, seed, measure_with_progress)
    assert report.verdict
    if as_json:
        _print_json(report)
    else:
        print_report(report)
        typer.echo(f"Report: {store.attempt_folder(report.verdict.attempt) / PAGE_FILE}")
    raise typer.Exit(0 if report.qualifying else 1)


@app.command()
def attempts(as_json: Annotated[bool, typer.Option("--json", help="Print them as JSON.")] = False) -> None:
    """List every attempt to qualify, the refused and void ones too."""
    found = _store().attempts()
    if as_json:
        _print_json(found)
        return
    if not found:
        typer.echo("No attempts yet. Start with: workprint assist calibrate")
    for each in found:
        against = f"{each.assistant}, version {each.version}. " if each.version else ""
        typer.echo(f"{each.number:>3}  {each.began_at:%Y-%m-%d %H:%M} UTC  {each.outcome:<10}  {against}{each.reason}")


def _store() -> "QualificationStore":
    from workprint.assist.store import QualificationStore
    from workprint.contract.settings import load_settings

    return QualificationStore(load_settings().data)


def _setting(text: str) -> tuple[str, Any]:
    import msgspec

    name, equals, value = text.partition("=")
    if not name or not equals or name in ("model", "messages", "stream"):
        raise typer.BadParameter(
            "Write NAME=VALUE, for a field other than model, messages or stream.", param_hint="--setting"
        )
    try:
        return name, msgspec.json.decode(value)
    except msgspec.DecodeError:
        if value.lstrip().startswith(("{", "[")):
            raise typer.BadParameter(f"The value of {name} is not valid JSON.", param_hint="--setting") from None
        return name, value


def _print_json(value: object) -> None:
    import msgspec

    typer.echo(msgspec.json.encode(value))
