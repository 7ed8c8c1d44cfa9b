import pytest

from agent.knowledge.excerpts import excerpts
from agent.knowledge.search import Passage

HEADER = ["| Method | Delivery time | Price |", "|---|---|---|"]
ROWS = ["| Standard | 5 days | $5 |", "| Express | 2 days | $15 |", "| Freight | 14 days | $40 |"]


def passage(*lines, score=1.0):
    return Passage("id", "shipping.md", "Shipping", "", None, None, "\n".join(lines), score, 0.5)


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("What are the delivery times?", ROWS),
        ("How much is postage?", ROWS),
        ("Is there an express option?", ROWS[1:2]),
        ("What is the delivery time and price of freight?", ROWS[2:]),
    ],
)
def test_a_table_gives_its_header_and_the_rows_that_were_asked_for(question, rows):
    rival = passage("The cost of postage is refunded if delivery takes 3 times as long.", score=0.9)
    assert excerpts(question, [passage(*HEADER, *ROWS), rival], 600)[0].text.splitlines() == HEADER + rows


def test_a_header_never_comes_without_a_row():
    [found] = excerpts("What are the delivery times?", [passage(*HEADER, *ROWS)], 1)
    assert found.text.splitlines() == HEADER + ROWS[:1]


def test_a_row_of_several_sentences_stays_whole():
    rows = ["| Standard | 5 days. Not on Sundays. | $5 |", "| Express | 2 days. Tracked. | $15 |"]
    [found] = excerpts("Is there an express option?", [passage(*HEADER, *rows)], 600)
    assert found.text.splitlines() == HEADER + rows[1:]
