import pytest

from agent.knowledge.excerpts import excerpt

HEADER = ["| Method | Delivery time | Price |", "|---|---|---|"]
ROWS = [
    "| Standard | 5 days. Not on Sundays. | $5 |",
    "| Express | 2 days | $15 |",
    "| Freight | 14 days | $40 |",
]
TABLE = "\n".join(HEADER + ROWS)
STEPS = "To pair it:\n\n1. Hold the button.\n\n2. Open the app.\n\n3. Tap Add."


@pytest.mark.parametrize(
    ("question", "room", "rows"),
    [
        ("Is there an express option?", 200, ROWS),
        ("Is there an express option?", 120, ROWS[1:2]),
        ("What is the delivery time and price of freight?", 120, ROWS[2:]),
        ("What are the delivery times?", 1, ROWS[:1]),
    ],
)
def test_a_table_is_whole_or_else_its_header_and_the_rows_that_were_asked_for(question, room, rows):
    assert excerpt(TABLE, question, room).splitlines() == HEADER + rows


def test_a_list_stays_whole_with_its_lead_in():
    padding = "Our lamps are made by hand in small batches."
    assert excerpt(f"{padding}\n\n{STEPS}\n\n{padding}", "Which button do I hold?", 80) == STEPS


def test_one_long_paragraph_is_cut_between_sentences():
    text = "Lamps are nice. " * 50 + "The fuse is behind the base. " + "Lamps are nice. " * 50
    assert excerpt(text, "Where is the fuse?", 50) == "The fuse is behind the base. Lamps are nice."
