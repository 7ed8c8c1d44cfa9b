import json
import subprocess

import pytest
from sqlalchemy import select

from services.evaluation.marking import mark
from services.evaluation.questions import Question, read_questions
from services.evaluation.scores import rate
from stores.errors import InvalidInput
from stores.tables import Customer
from tests.support.model import Say, ruling
from tests.support.running import DOUBTFUL, FRONTDESK, environment, frontdesk

QUESTIONS = """question,answer,documents,answerable
How long do refunds take?,5 to 7 business days,refunds.md,yes
Where does the refund money go? <b>,a cheque by post,refunds.md,
Who won the 1998 World Cup?,,,no
"""


def test_strategies_are_compared_and_a_threshold_fails_the_job(with_model, model, tmp_path):
    front = with_model()

    def reply(request):
        if "response_format" in request:
            return ruling("unsupported")
        return Say("Refunds take 5 to 7 business days." if "tools" in request else "Yes")

    model.otherwise = reply
    (tmp_path / "q.csv").write_text(QUESTIONS)

    def run(*arguments):
        command = [FRONTDESK, "eval", "q.csv", "--strategy", "guided", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment(url=front.url), capture_output=True, text=True
        )

    passed = run("--strategy", "simple", "--json", "--html", "report.html", "--min", "retrieval=1")
    assert passed.returncode == 0, passed.stderr
    guided, simple = json.loads(passed.stdout)["strategies"].values()
    assert [guided[metric]["value"] for metric in ("retrieval", "correctness", "abstention")] == [1, 0.5, 1]
    assert simple["tokens"]["value"] > guided["tokens"]["value"]
    assert "money go? &lt;b&gt;" in (tmp_path / "report.html").read_text()

    failed = run("--min", "correctness=0.8")
    assert (failed.returncode, "50% (9%–91%)" in failed.stdout) == (1, True)
    assert "correctness is 0.5" in failed.stderr
    with front.desk.database.staff() as session:
        assert session.scalars(select(Customer)).all() == []


def test_phrases_labels_and_a_reference_in_other_words(front, tmp_path):
    (tmp_path / "q.csv").write_text(
        "Question,Must contain,Label,Answer\n"
        "How long do refunds take?,five | 5; business days,,\n"
        "How long do refunds take?,cheque,,\n"
        "How long do refunds take?,,,You get your money back on your card within five to seven working days.\n"
        "it's not working,,Ask back,\n"
        "Please refund me,,HAND_OVER,\n"
    )
    report = json.loads(frontdesk("eval", tmp_path / "q.csv", "--json", url=front.url).stdout)
    assert [each["mark"] for each in report["results"]] == [
        "right",
        "wrong",
        "right",
        "asked back",
        "handed over",
    ]
    assert [report["strategies"]["auto"][metric]["value"] for metric in ("clarification", "handoff")] == [
        1,
        1,
    ]


def test_a_long_reply_is_not_right_merely_because_the_answer_is_in_it():
    question = Question(question="How long?", must_contain=[["7 days"]])
    marks = [
        mark(question, {"outcome": "quoted", "answer": "word " * n + "7 days"}, None) for n in (190, 200)
    ]
    assert marks == ["right", "wrong"]


def test_a_reply_is_not_right_because_it_repeats_the_question():
    question = Question(question="Is there a dark mode?", must_contain=[["dark"]])
    answers = ["I'm not sure about this part: “is there a dark mode?”", "From “Themes”: choose “Dark blue”."]
    assert [mark(question, {"outcome": "quoted", "answer": each}, None) for each in answers] == [
        "wrong",
        "right",
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "Questions;\r\n\r\nQUESTION;Expected answer\r\nCafé, or tea?;€5\r\n;\r\n".encode("utf-16")),
        ("q.csv", '```csv\nquestion,answer\n"Café, or tea?",€5\n```\n'.encode()),
        ("q.TSV", "\ufeffquestion\tanswer\nCafé, or tea?\t€5\n".encode()),
        ("q.jsonl", '\n{"Question": "Café, or tea?", "answer": "€5", "id": 1}\n\n'.encode()),
    ],
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [(each.question, each.answer) for each in read_questions(tmp_path / name)] == [
        ("Café, or tea?", "€5")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,2", "column or key named"),
        ("question,answerable\nWhy?,perhaps", "row 2, answerable"),
        ("question,answer\nWhy?,so\nA, or b?,c", "Row 3"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, text, cause):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        read_questions(tmp_path / "q.csv")


def test_wilsons_interval():
    estimate = rate([True] * 8 + [False] * 2)
    assert (round(estimate.low, 3), round(estimate.high, 3)) == (0.490, 0.943)


def test_without_a_strategy_it_measures_the_servers_own(with_model, model, tmp_path):
    front = with_model(strategy="guided")
    model.otherwise = lambda request: Say("Yes")
    (tmp_path / "q.csv").write_text(f"question\n{DOUBTFUL}\n")
    report = json.loads(frontdesk("eval", tmp_path / "q.csv", "--json", url=front.url).stdout)
    assert list(report["strategies"]) == ["guided"] and not any("tools" in each for each in model.requests)
    assert "price unknown" in frontdesk("eval", tmp_path / "q.csv", url=front.url).stdout
