import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from io import BytesIO

import pytest

from kb_ingest.parsers.parsed import MAX_CHARACTERS
from kb_ingest.sandbox import Sandbox
from kb_ingest.sections import SECTION_CHARACTERS, sections
from stores.errors import Unreadable
from tests.kb_ingest.files import FEES, slides

SLOW = b"<p>a</p>" * 3_000_000


def test_a_slow_file_is_stopped_and_holds_up_no_other():
    with closing(Sandbox(3, 4096)) as sandbox, ThreadPoolExecutor() as pool:
        slow = pool.submit(sandbox.parse, ".html", SLOW)
        assert sandbox.parse(".md", b"Meanwhile").parts
        with pytest.raises(Unreadable, match="Too large: parsing took over 3 seconds"):
            slow.result()
        assert sandbox.parse(".md", b"Afterwards").parts


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps memory")
def test_a_file_that_swells_is_stopped():
    swollen = BytesIO()
    with (
        zipfile.ZipFile(BytesIO(slides(("A", "B"), table=FEES))) as plain,
        zipfile.ZipFile(swollen, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in plain.namelist():
            padding = b" " * 200_000_000 if name == "ppt/slides/slide1.xml" else b""
            archive.writestr(name, plain.read(name) + padding)
    with closing(Sandbox(60, 256)) as sandbox:
        with pytest.raises(Unreadable, match="ran out of memory"):
            sandbox.parse(".pptx", swollen.getvalue())
        assert sandbox.parse(".md", b"Afterwards").parts


def test_too_much_text_is_refused():
    with closing(Sandbox(60, 1024)) as sandbox, pytest.raises(Unreadable, match="characters of text"):
        sandbox.parse(".txt", b"word " * (MAX_CHARACTERS // 5 + 1))


@pytest.mark.parametrize(
    ("suffix", "text"),
    [(".csv", f"Name,{'-' * 200_000}Fee\nAsia,9"), (".md", f"title: Fees{' ' * 200_000}abroad\nAsia: 9")],
    ids=["header", "title"],
)
def test_padding_does_not_run_a_file_into_the_cap(suffix, text):
    with closing(Sandbox(60, 1024)) as sandbox:
        assert "Asia" in sandbox.parse(suffix, text.encode()).parts[0].markdown


@pytest.mark.parametrize("suffix", [".md", ".txt"])
def test_very_wide_tables_cost_no_more_than_their_size(suffix):
    table = "|a" * 8000 + "|\n" + "|-" * 8000 + "|\n" + "|b|\n" * 500 + "\n"
    with closing(Sandbox(60, 256)) as sandbox:
        outline = sandbox.outline(suffix, table.encode() * 2)
    texts = [section.text for section in sections("wide", outline, len)]
    assert max(map(len, texts)) <= SECTION_CHARACTERS and 0 < sum(map(len, texts)) < 4 * len(table)
