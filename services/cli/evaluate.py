"""`frontdesk eval`."""

from pathlib import Path
from typing import Any

import click

from services.cli.output import attributes_option, json_option, show, show_json
from services.cli.saved_questions import run_saved_questions

METRICS = (
    "retrieval",
    "correctness",
    "abstention",
    "clarification",
    "handoff",
    "tokens",
    "cost",
    "first_word",
    "latency",
)


def _thresholds(_: object, __: object, given: tuple[str, ...]) -> dict[str, float]:
    try:
        pairs = {name.strip(): float(value) for name, value in (each.split("=") for each in given)}
    except ValueError:
        pairs = {"": 0}
    if pairs.keys() - set(METRICS):
        raise click.BadParameter(f"give METRIC=NUMBER, with one of: {', '.join(METRICS)}")
    return pairs


@click.command("eval")
@click.argument("questions", type=click.Path(exists=True, dir_okay=False, path_type=Path), required=False)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(["auto", "tools", "guided", "simple"]),
    help="Default: the server's own. Repeat it to compare several.",
)
@click.option(
    "--html",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Also write a page with plots.",
)
@click.option(
    "--min", "floors", multiple=True, callback=_thresholds, metavar="METRIC=NUMBER", help="Fail below this."
)
@click.option(
    "--max", "ceilings", multiple=True, callback=_thresholds, metavar="METRIC=NUMBER", help="Fail above this."
)
@attributes_option
@json_option
def evaluate(
    questions: Path | None,
    strategies: tuple[str, ...],
    html: Path | None,
    floors: dict[str, float],
    ceilings: dict[str, float],
    attributes: dict[str, Any],
    as_json: bool,
) -> None:
    """Ask the running server the QUESTIONS of a CSV or JSONL file, and score its answers.

    Columns: question, and any of answer, must_contain, documents, answerable, label and attributes.

    Without a file, it asks the corrections' saved questions, shows what has changed since the last run, and fails
    if any is not answered as corrected.

    Example: frontdesk eval questions.csv --min correctness=0.8 --html report.html
    """
    from rich.console import Console
    from rich.progress import track

    from services.cli.remote import Remote
    from services.evaluation.marking import mark
    from services.evaluation.questions import check_documents, read_questions
    from services.evaluation.report import Report
    from services.evaluation.scores import Row

    if questions is None:
        if html or floors or ceilings or strategies or attributes:
            raise click.UsageError(
                "--strategy, --attributes, --html, --min and --max need a file of QUESTIONS."
            )
        run_saved_questions(as_json=as_json)
        return
    if html and not html.parent.is_dir():
        raise click.BadParameter(f"there is no folder {html.parent}", param_hint="--html")
    asked, remote = read_questions(questions), Remote()
    check_documents(asked, (each["name"] for each in remote.call("GET", "/v1/kb/documents")["documents"]))
    rows: dict[str, list[Row]] = {}
    for wanted in dict.fromkeys(strategies or [None]):
        for question in track(asked, wanted or "Asking", console=Console(stderr=True), transient=True):
            trial = question.model_dump(include={"question", "history"}) | {
                "strategy": wanted,
                "attributes": attributes | question.attributes,
            }
            result = remote.call("POST", "/v1/rehearsals", json=trial)
            given = mark(question, result, lambda body: remote.call("POST", "/v1/checks", json=body))
            rows.setdefault(result["strategy"], []).append((question, result | {"mark": given}))
    report = Report(rows)
    show_json(report.json()) if as_json else Console().print(report.table())
    if html:
        html.write_text(report.html(), "utf-8")
        show(f"Wrote {html}.", aside=True)

    missed = []
    for strategy, scores in report.scores.items():
        for metric in floors | ceilings:
            if metric not in scores:
                missed.append(
                    "The model's price is unknown." if metric == "cost" else f"No question measures {metric}."
                )
            elif not floors.get(metric, 0) <= scores[metric].value <= ceilings.get(metric, float("inf")):
                missed.append(f"With {strategy}, {metric} is {scores[metric].value:.3g}, past its threshold.")
    if missed:
        raise click.ClickException(" ".join(missed))
