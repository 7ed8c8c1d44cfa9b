"""What happens to a document's old text and link when another comes in its place, and what a source may read."""

import pytest
from sqlalchemy import update

from stores.errors import IndexUnavailable
from stores.tables import Source
from tests.kb_ingest.test_sources import names, page, sync
from tests.support.browser import Console
from tests.support.running import REFUNDS, frontdesk
from tests.support.site import Site

DRAFT = f"---\ndraft: true\n---\n{REFUNDS}"


@pytest.fixture
def site(cleanup):
    return cleanup.enter_context(Site())


def ingest(library, *arguments):
    return frontdesk("ingest", *arguments, url=library.url, home=library.desk.settings.home)


@pytest.mark.parametrize("content", [DRAFT, "", " \n", "<!-- withdrawn -->"])
def test_a_draft_or_an_empty_file_withdraws_the_old_text(library, content):
    library.put("refunds.md", REFUNDS)
    assert library.http.put("/v1/kb/documents/refunds.md?wait=true", content=content).status_code == 422
    assert library.texts("refunds") == []


@pytest.mark.parametrize("options", [(), ("--every", 60)])
def test_so_does_a_folders_only_page(library, tmp_path, options):
    for content, found in ((REFUNDS, 1), (DRAFT, 0)):
        (tmp_path / "refunds.md").write_text(content)
        assert ingest(library, tmp_path, *options).returncode == 0
        assert len(library.texts("refunds")) == found


def test_an_upload_says_what_it_replaced_and_keeps_the_link(library, tmp_path):
    (tmp_path / "refunds.md").write_text(REFUNDS)
    ingest(library, tmp_path, "--link-base", "https://help.example")
    (tmp_path / "refunds.md").write_text(f"{REFUNDS}\nOr less.")
    assert "refunds.md: replaced" in ingest(library, tmp_path).stdout

    admin = Console.joined(library, "uploader")
    csrf = admin.http.get("/knowledge").text.partition('name="csrf" value="')[2].partition('"')[0]
    for insist, said in ((False, "Nothing was uploaded"), (True, "replaced refunds.md")):
        sent = admin.http.post(
            "/knowledge/upload",
            data={"csrf": csrf, "insist": insist},
            files={"files": ("refunds.md", REFUNDS)},
        )
        assert said in sent.text
    assert library.documents()["refunds.md"]["link"] == "https://help.example/refunds"
    assert library.call("PUT", "/v1/kb/documents/refunds.md?link=", content=REFUNDS)["link"] is None


def test_a_page_that_fails_holds_up_no_removal_and_loses_none_behind_it(library, site):
    site.pages = {
        "/": page("Home.", "/broken", "/gone", "/unlinked"),
        "/broken": page("Broken.", "/behind"),
        **{f"/{name}": page(f"The page {name}.") for name in ("behind", "gone", "unlinked")},
    }
    sync(library, "website", site.url)
    site.pages |= {
        "/": page("Home.", "/broken", "/gone"),
        "/broken": ("", 500),
        "/gone": ("", 404),
        "/unlinked": ("", 410),
    }
    assert "HTTP 500" in str(sync(library, "website", site.url)["failures"])
    assert names(library) == {site.url.removeprefix("http://"), "broken", "behind"}


def test_what_a_linked_style_sheet_hides_is_not_read(library, site):
    sheets = '<link rel="stylesheet" href="/a.css"><link rel="stylesheet" media="print" href="/print.css">'
    text = '<p>Refunds take 5 days.</p><p class="internal">Refuse half.</p><p id="old">Cheques.</p><p class="tab">Open.</p>'
    site.pages = {
        "/": sheets + text,
        "/a.css": (
            '@import url("b.css"); main p, .internal { display: none } .tab { display: none } .tab.on { display: block }',
            200,
            "text/css",
        ),
        "/b.css": ("#old { visibility: hidden }", 200, "text/css"),
        "/print.css": ("p { display: none }", 200, "text/css"),
    }
    sync(library, "website", site.url)
    assert library.texts("refunds") == ["Refunds take 5 days.\n\nOpen."]
    site.pages["/a.css"] = "", 500
    assert "a.css" in str(sync(library, "website", site.url)["failures"])
    assert library.texts("refunds") == ["Refunds take 5 days.\n\nOpen."]


def test_a_page_that_the_site_marks_as_noindex_is_left_out(library, site):
    noindex = '<meta name="robots" content="noindex, follow">'
    site.pages = {
        "/": page("Home.", "/v1", "/v2", "/v3"),
        "/v1": noindex + page("Old.", "/behind"),
        "/v2": (page("Older."), 200, "text/html", {"X-Robots-Tag": "noindex"}),
        "/v3": (page("Current."), 200, "text/html", {"X-Robots-Tag": "otherbot: noindex"}),
        "/behind": page("Behind."),
    }
    assert "noindex" in str(sync(library, "website", site.url)["report"]["notes"])
    assert names(library) - {site.url.removeprefix("http://")} == {"v3", "behind"}
    site.pages["/"] = noindex + site.pages["/"]  # a site that is for no search engine at all
    sync(library, "website", site.url)
    assert {"v1", "v2"} < names(library)


def test_a_folder_is_read_only_under_a_root_unless_it_was_stored_before(start, tmp_path):
    for name in ("root/help", "private"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "refunds.md").write_text(REFUNDS)
    (tmp_path / "root/link").symlink_to(tmp_path / "private")
    front = start(source_roots=str(tmp_path / "root"))

    def add(name):
        return front.http.post(
            "/v1/kb/sources?wait=true", json={"kind": "folder", "location": f"{tmp_path}/{name}"}
        )

    for name in ("private", "root/link", "root/../private", "root2"):
        assert "FRONTDESK_SOURCE_ROOTS" in add(name).json()["error"]["message"]
    assert add("root/help").is_success
    front.stop()
    front = start()
    assert "FRONTDESK_SOURCE_ROOTS" in add("root/help").text
    with front.desk.database.no_customer() as session:
        session.execute(update(Source).values(needs_a_root=False))  # as the upgrade leaves it
    assert add("root/help").is_success


def test_a_document_that_waits_for_the_embedder_says_so(library, tmp_path, monkeypatch):
    def refuse(texts):
        raise IndexUnavailable("The embedding model did not answer.")

    (tmp_path / "refunds.md").write_text(REFUNDS)
    with monkeypatch.context() as patch:
        patch.setattr(library.desk.index.embedder(), "embed_passages", refuse)
        assert "Waiting: The embedding model did not answer." in ingest(library, tmp_path).stdout
        assert library.documents()["refunds.md"]["status"] == "pending"
    library.settle()
    assert library.documents()["refunds.md"]["error"] is None
