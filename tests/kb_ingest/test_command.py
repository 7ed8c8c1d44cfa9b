import json
import re
import shlex

import pytest
from click.testing import CliRunner

from services.cli import main
from tests.references import DOCS
from tests.support.running import API_KEY, REFUNDS, eventually
from tests.support.site import Site


@pytest.fixture
def ingest(library):
    settings = {"FRONTDESK_URL": library.url, "FRONTDESK_API_KEY": API_KEY}
    return lambda *arguments: CliRunner().invoke(main, ["ingest", *map(str, arguments)], env=settings)


def test_it_ends_with_what_happened(ingest, library, tmp_path):
    for name, text in {"a #1?.md": REFUNDS, "b.md": "Old"}.items():
        (tmp_path / name).write_text(text)
    assert ingest(tmp_path).exit_code == 0
    for name, text in {"b.md": "New", "c.md": "Added", "d.md": ""}.items():
        (tmp_path / name).write_text(text)
    result = ingest(tmp_path)
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "d.md: Empty: the file has no content.",
        "b.md: replaced the document of that name",
        "1 added, 1 changed, 1 skipped, 0 removed, 1 failed",
    ]
    assert library.documents()["a #1?.md"]["status"] == "ready"


def test_every_makes_the_folder_a_source(ingest, library, tmp_path):
    (tmp_path / "a.md").write_text(REFUNDS)
    assert json.loads(ingest(tmp_path, "--every", 5, "--json").stdout)["added"] == list(library.documents())
    assert [source.every_minutes for source in library.desk.sources.all()] == [5]


def test_nothing_to_read_is_an_error(ingest, tmp_path):
    for path, message in ((tmp_path, "holds no document"), (tmp_path / "missing", "does not exist")):
        result = ingest(path)
        assert result.exit_code and message in result.stderr


PUBLISHED = {
    "billing/refunds.md": ("See [fees](fees.md#cards) and [home](../index.md).", "billing/refunds"),
    "billing/fees.md": ("---\nslug: costs\n---\nCards cost 2%.", "billing/costs"),
    "billing/top.mdx": ("---\nslug: /start\n---\nStart here.", "start"),
    "old page.md": ("---\npermalink: /docs/new/\n---\nMoved.", "new/"),
    "index.md": ("Welcome.", ""),
    "a b.txt": ("Terms.", "a%20b.txt"),
}


@pytest.mark.parametrize("options", [[], ["--every", 5]], ids=["uploaded", "synced"])
def test_a_link_base_gives_each_page_and_its_links_their_address(ingest, library, tmp_path, options):
    (tmp_path / "billing").mkdir()
    (tmp_path / "soon.md").write_text("---\ndraft: true\n---\nPrices will rise.")
    for name, (text, _) in PUBLISHED.items():
        (tmp_path / name).write_text(text)
    base = "https://example.com/docs"
    assert ingest(tmp_path, "--link-base", base, *options).exit_code == 0
    links = {each["link"] for each in library.documents().values()}
    assert links == {f"{base}/{path}" for _, path in PUBLISHED.values()}
    linked = f"See [fees]({base}/billing/costs#cards) and [home]({base}/)."
    eventually(lambda: library.desk.publisher.reread_outdated() or linked in library.texts("See fees"))


def test_a_link_that_leads_nowhere_is_its_text(library):
    library.put("a.md", "See [fees](fees.md), [this](javascript:x) and [us](https://example.com/).")
    assert library.texts("fees") == ["See fees, this and [us](https://example.com/)."]


def test_warnings_are_shown(ingest, tmp_path):
    (tmp_path / "a.mdx").write_text("Our prices.\n\n<PriceTable />")
    result = ingest(tmp_path)
    assert result.exit_code == 0 and re.search("a.mdx: Left out.*PriceTable", result.stderr)


def test_the_commands_in_the_docs_run(library, tmp_path, cleanup):
    site = cleanup.enter_context(Site())
    article = {"id": 1, "locale": "de", "title": "A", "body": "B", "html_url": site.url, "draft": False}
    site.pages = {
        "/help/": "<p>Welcome</p>",
        "/api/v2/help_center/locales.json": {"locales": ["en-us", "de"], "default_locale": "de"},
        "/api/v2/help_center/de/articles.json?page[size]=100": {
            "articles": [article],
            "meta": {"has_more": False},
        },
    }
    (tmp_path / "refunds.md").write_text(REFUNDS)
    ours = {"./help-articles": tmp_path, "/srv/articles": tmp_path}
    ours |= {"https://help.example.com/": f"{site.url}/help/", "https://acme.zendesk.com": site.url}
    commands = re.search(r"```sh\n(.*?)```", (DOCS / "knowledge.md").read_text(), re.DOTALL)[1].splitlines()
    for line in commands:
        _, command, subject, *options = shlex.split(line, comments=True)
        subject = str(ours[subject]) if command == "ingest" else subject
        settings = {"FRONTDESK_URL": library.url, "FRONTDESK_API_KEY": API_KEY}
        result = CliRunner().invoke(main, [command, subject, *options], env=settings)
        assert result.exit_code == 0, (line, result.output)
    assert "refunds.md" in result.stdout and len(library.desk.sources.all()) == 3
