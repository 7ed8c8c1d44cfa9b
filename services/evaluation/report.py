"""An evaluation as a table, as JSON, and as a page that needs no other file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from rich.table import Table

from services.evaluation.questions import Question
from services.evaluation.scores import AMOUNTS, RATES, Row, judge, score

HERE = Path(__file__).parent


def _expected(question: Question) -> str:
    return question.answer or "; ".join(map(" | ".join, question.must_contain))


class Report:
    def __init__(self, rows: dict[str, list[Row]]) -> None:
        """`rows` are by strategy."""
        self.scores = {strategy: score(each) for strategy, each in rows.items()}
        self._titles = {
            metric: title
            for metric, title in (RATES | AMOUNTS).items()
            if all(metric in scores for scores in self.scores.values())
        }
        self._results = [
            {"strategy": strategy, "question": question.question, "expected": _expected(question), **result}
            | {"right": judge(question, result)}
            for strategy, each in rows.items()
            for question, result in each
        ]

    def table(self) -> Table:
        table = Table("", *self.scores, "Questions", caption="In brackets: the 95% interval.", box=None)
        for metric, title in self._titles.items():
            estimates = [scores[metric] for scores in self.scores.values()]
            table.add_row(title, *(each.text(metric) for each in estimates), str(estimates[0].count))
        if "cost" not in self._titles:
            table.add_row(AMOUNTS["cost"], *["price unknown"] * len(self.scores))
        return table

    def json(self) -> dict[str, Any]:
        strategies = {
            strategy: {metric: asdict(estimate) for metric, estimate in scores.items()}
            for strategy, scores in self.scores.items()
        }
        return {"strategies": strategies, "results": self._results}

    def html(self) -> str:
        page = Environment(loader=FileSystemLoader([HERE, HERE.parent / "web" / "static"]), autoescape=True)
        return page.get_template("report.html").render(
            scores=self.scores, titles=self._titles, rates=RATES, results=self._results
        )
