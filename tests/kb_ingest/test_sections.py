from sqlalchemy import select

from kb_ingest.sections import SECTION_CHARACTERS
from stores.tables import Chunk, Section
from tests.kb_ingest.reading import by_heading, pieces, read

STEPS = "\n".join(f"{number}. Press **Next** and wait{' and wait' * 15}." for number in range(1, 21))


def test_a_section_holds_its_list_whole_and_its_chunks_point_at_it(library):
    library.put("setup.md", f"# Setup\n\n## Steps\n\n{STEPS}\n\n## Costs\n\nIt is free.")
    with library.desk.database.no_customer() as session:
        steps, costs = session.scalars(select(Section).order_by(Section.position))
        chunks = session.scalars(select(Chunk)).all()
    assert [(each.headings, each.text) for each in (steps, costs)] == [
        ("Steps", STEPS),
        ("Costs", "It is free."),
    ]
    assert len(chunks) > 3
    assert all(chunk.section_id == (steps.id if chunk.text in STEPS else costs.id) for chunk in chunks)


def test_a_long_section_is_split_between_blocks():
    found = read("a.md", "\n\nThen:\n\n".join([STEPS] * 5)).sections
    assert len(found) > 1 and max(len(section.text) for section in found) <= SECTION_CHARACTERS
    assert all(section.text.endswith(STEPS) for section in found)


def test_each_part_of_a_long_table_has_the_header():
    rows = [f"| Part {number} | {number} euros |" for number in range(900)]
    found = read("a.md", "\n".join(["| Part | Price |", "|---|---|", *rows])).sections
    assert len(found) > 1 and all(section.text.startswith("| Part | Price |\n") for section in found)
    assert [row for section in found for row in section.text.split("\n")[2:]] == rows


def test_a_lead_in_stays_with_what_it_announces():
    code = "```\n" + "print(1)\n" * 199 + "```"
    page = f"{'Some words. ' * 100}\n\nExample:\n\n{code}"
    assert any(piece.text.startswith("Example:\n\n```") for piece in pieces("a.md", page))
    assert by_heading("a.md", "## Setup\n\nHere is how:\n\n### First\n\nSign in.") == {
        "Setup › First": "Here is how:\n\nSign in."
    }


def test_what_only_announces_a_picture_is_no_section():
    page = "## Looks\n\nExample:\n\n![](a.png)\n\n## Preview\n\n![](b.png)\n\n## Open 9 to 5"
    assert by_heading("a.md", page) == {"Open 9 to 5": "Open 9 to 5"}
