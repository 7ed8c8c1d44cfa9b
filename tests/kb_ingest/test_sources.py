import gzip
import shutil
import socket

import httpx
import pytest
from sqlalchemy import select, update

from kb_ingest.limits import MAX_DOCUMENT_BYTES
from kb_ingest.sources.entry import SourceError
from kb_ingest.sources.fetch import Fetcher
from stores.tables import Job, Source, now
from tests.kb_ingest.files import pdf
from tests.support.running import eventually
from tests.support.site import Site

ARTICLES = "/api/v2/help_center/en-us/articles.json"


@pytest.fixture
def site(cleanup):
    return cleanup.enter_context(Site())


def page(text, *links):
    return f"<nav>{''.join(f'<a href={link}>More</a>' for link in links)}</nav><p>{text}</p>"


def redirect(location):
    return "", 302, "text/html", {"Location": location}


def sitemap(site, *paths, kind="urlset", item="url"):
    items = "".join(f"<{item}><loc>{site.url}{path}</loc></{item}>" for path in paths)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{kind}>'


def sync(library, kind, location):
    library.http.post("/v1/kb/sources?wait=true", json={"kind": kind, "location": str(location)})
    library.settle()
    [source] = library.call("GET", "/v1/kb/sources")["sources"]
    return source


def names(library):
    return {name.rpartition("/")[2] for name in library.documents()}


def test_a_folder_is_kept_in_sync(library, tmp_path, embedded):
    folder = tmp_path / "help"
    (folder / "more").mkdir(parents=True)
    for name in (
        "a.md",
        "more/b.TXT",
        "c.md",
        ".draft.md",
        "~$lock.docx",
        "logo.png",
        "old.doc",
        "../out.md",
    ):
        (folder / name).write_text(f"About {name}")
    (folder / "link.md").symlink_to(tmp_path / "out.md")
    [cause] = sync(library, "folder", folder)["report"]["failed"].values()
    assert cause.startswith("Unsupported") and names(library) == {"a.md", "b.TXT", "c.md"}

    (folder / "a.md").write_text("Changed")
    (folder / "c.md").unlink()
    report = sync(library, "folder", folder)["report"]
    assert [len(report[change]) for change in ("added", "changed", "skipped", "removed")] == [0, 1, 1, 1]
    assert len(embedded) == 4

    shutil.rmtree(folder)
    assert "Cannot list" in sync(library, "folder", folder)["error"]
    folder.mkdir()
    assert "Nothing was removed" in sync(library, "folder", folder)["error"]
    assert names(library) == {"a.md", "b.TXT"}


def test_a_source_syncs_again_when_it_is_due(library, tmp_path):
    (tmp_path / "a.md").write_text("Returns: 30 days")
    sync(library, "folder", tmp_path)
    (tmp_path / "a.md").write_text("Returns: 14 days")
    with library.desk.database.no_customer() as session:
        session.execute(update(Source).values(sync_at=now()))
    library.desk.sources.schedule()
    eventually(lambda: library.texts("returns") == ["Returns: 14 days"])


@pytest.mark.parametrize("stores", ["embedded"], indirect=True)
def test_syncs_do_not_pile_up(desk):
    desk.sources.add("url", "https://help.example/", 1)
    with desk.database.no_customer() as session:
        session.execute(update(Source).values(sync_at=now()))
    desk.sources.schedule()
    with desk.database.no_customer() as session:
        assert len(session.scalars(select(Job)).all()) == 1


def test_a_crawl_keeps_to_its_site_and_to_robots_txt(library, site, cleanup):
    other = cleanup.enter_context(Site())
    site.pages = {
        "/robots.txt": "User-agent: *\nDisallow: /v1.2/staff",
        "/v1.2/": page(
            "Start", "a#top", "staff", "/blog", f"{other.url}/v1.2/", "away", "in", "x.pdf", "gone"
        ),
        "/v1.2/a": '<base href="/v1.2/deep/">' + page("Gift cards never expire.", "b"),
        "/v1.2/deep/b": (page("Deep"), 200, "application/xhtml+xml"),
        "/v1.2/away": redirect(other.url),
        "/v1.2/in": redirect("/v1.2/staff"),
        "/v1.2/x.pdf": (pdf(("Manual", "Press the button.")), 200, "application/pdf"),
    }
    assert not sync(library, "website", f"{site.url}/v1.2/")["report"]["failed"]
    assert names(library) == {"v1.2", "a", "b", "x.pdf"}
    assert not other.asked and not {"/v1.2/staff", "/blog"} & set(site.asked)
    assert library.search("gift cards")[0]["link"] == f"{site.url}/v1.2/a"


def test_removed_pages_disappear_but_unreachable_ones_stay(library, site):
    site.pages = {"/h": page("Start", "/h/a", "/h/big.pdf"), "/h/a": page("A", "/h/b"), "/h/b": page("B")}
    sync(library, "website", f"{site.url}/h")
    for path in ("/h/a", "/h", "/robots.txt"):
        working, site.pages = site.pages, site.pages | {path: ("", 500)}
        assert "HTTP 500" in str(sync(library, "website", f"{site.url}/h"))
        assert names(library) == {"h", "a", "b"}
        site.pages = working
    site.pages |= {"/h/b": ("", 404), "/h/big.pdf": gzip.compress(bytes(MAX_DOCUMENT_BYTES + 1))}
    assert "Too large" in str(sync(library, "website", f"{site.url}/h")["report"]["failed"])
    assert names(library) == {"h", "a"}


def test_a_sitemap_gives_just_its_pages(library, site):
    site.pages = {
        "/map.xml": sitemap(site, "/1.xml", "/2.xml.gz", kind="sitemapindex", item="sitemap"),
        "/1.xml": sitemap(site, "/a", "/b"),
        "/2.xml.gz": gzip.compress(sitemap(site, "/c").encode()),
    } | {path: page(path, "/unlisted") for path in ("/a", "/b", "/c", "/unlisted")}
    for broken in (site.pages["/1.xml"], ("", 404), page("Back soon"), "<urlset><url>"):
        site.pages["/1.xml"] = broken
        sync(library, "website", f"{site.url}/map.xml")
        assert names(library) == {"a", "b", "c"}
    site.pages |= {"/1.xml": sitemap(site, "/a"), "/c": ("", 500)}
    sync(library, "website", f"{site.url}/map.xml")
    assert names(library) == {"a", "c"}


def test_a_private_address_is_refused_unless_allowed(site):
    with pytest.raises(SourceError, match="FRONTDESK_CRAWL_PRIVATE_NETWORKS"):
        Fetcher([]).get(httpx.URL(site.url))
    assert not site.asked


def test_a_redirect_to_a_private_address_is_refused(library, site, cleanup):
    try:
        private = cleanup.enter_context(socket.create_server(("127.0.0.2", 0)))
    except OSError:
        pytest.skip("this system has one loopback address")
    site.pages["/"] = redirect(f"http://127.0.0.2:{private.getsockname()[1]}/")
    assert "private address" in sync(library, "website", site.url)["error"]
    private.setblocking(False)
    with pytest.raises(BlockingIOError):
        private.accept()


def article(number, **fields):
    return {
        "id": number,
        "locale": "en-us",
        "title": f"Café {number}",
        "body": f"<p>Answer {number}</p>",
        "html_url": f"https://help.example.com/hc/en-us/articles/{number}",
        "draft": False,
        "user_segment_id": None,
    } | fields


def listing(*articles, following=None):
    return {"articles": articles, "meta": {"has_more": bool(following)}, "links": {"next": following}}


def test_a_zendesk_help_centre(library, site):
    first, second = f"{ARTICLES}?page[size]=100", f"{ARTICLES}?page%5Bafter%5D=abc&page%5Bsize%5D=100"
    withheld = [article(3, draft=True), article(4, user_segment_id=7), article(5, user_segment_ids=[7])]
    site.pages = {
        first: listing(article(1), *withheld, following=site.url + second),
        second: [("", 429, "text/plain", {"Retry-After": "0"}), listing(article(2)), ("", 500), listing()],
    }
    centre = f"{site.url}/hc/en-us"
    sync(library, "zendesk", centre)
    assert names(library) == {"1", "2"} and site.asked == [first, second, second]
    best = library.search("Answer 2")[0]
    assert (best["title"], best["link"]) == ("Café 2", article(2)["html_url"])
    assert "HTTP 500" in sync(library, "zendesk", centre)["error"] and names(library) == {"1", "2"}
    assert not sync(library, "zendesk", centre)["error"] and names(library) == {"1"}


@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ({"kind": "folder", "location": "docs"}, "absolute"),
        ({"kind": "website", "location": "help"}, "http://"),
        ({"kind": "folder", "location": "/docs", "link_base": "example.com"}, "https://example.com/docs"),
    ],
)
def test_a_bad_location_is_refused_with_the_remedy(library, source, remedy):
    assert remedy in library.http.post("/v1/kb/sources", json=source).json()["error"]["message"]


@pytest.mark.parametrize("start", ["/help/", "/support"])
def test_a_redirect_to_a_home_page_does_not_narrow_the_crawl(library, site, start):
    site.pages = {
        start: redirect("/help/home"),
        "/help/home": page("Home", "/help/articles/a", "/blog"),
        "/help/articles/a": page("A"),
    }
    sync(library, "website", site.url + start)
    assert names(library) == {"home", "a"} and "/blog" not in site.asked


def test_a_redirect_to_one_language_keeps_to_it(library, site):
    site.pages = {"/": redirect("/hc/en-us"), "/hc/en-us": page("Home", "/hc/en-us/a", "/hc/de/b")}
    site.pages |= {"/hc/en-us/a": page("A"), "/hc/de/b": page("B")}
    sync(library, "website", site.url)
    assert names(library) == {"en-us", "a"}


def test_a_crawl_that_finds_one_page_says_why(library, site):
    site.pages = {"/help": page("Home", "/articles/a", "/help/staff"), "/help/staff": ("", 403)}
    closed, outside = sync(library, "website", f"{site.url}/help")["report"]["notes"]
    assert "/help/staff (HTTP 403)" in closed
    assert "under /help" in outside and f"{site.url}/articles/a" in outside


def test_the_charset_in_the_header_is_believed(library, site):
    site.pages = {
        "/h": ("<meta charset=utf-8><p>Цена 5</p>".encode("koi8-r"), 200, "text/html; charset=koi8-r")
    }
    sync(library, "website", f"{site.url}/h")
    assert library.texts("Цена") == ["Цена 5"]


def test_one_page_at_several_addresses_is_one_document(library, site):
    def article(heading, extra=""):
        return f"<link rel=canonical href=/h/b><h1>{heading}</h1><p>Words. {extra}</p>"

    links = ["/h/a", "/h/a/", "/h/a?utm_source=x", "/h/a/index.html", "/h/print", "/h/b", "/h/c"]
    site.pages = {
        "/h": page("Home", *links),
        "/h/print": article("B", "Printed today."),
        "/h/b": article("B"),
    }
    site.pages |= {path: page("A") + f"<script>nonce('{path}')</script>" for path in links[:4]}
    site.pages["/h/c"] = article("C")  # another page, with a canonical address that is wrong
    sync(library, "website", f"{site.url}/h")
    assert names(library) == {"h", "a", "b", "c"} and len(library.documents()) == 4


def test_a_source_names_the_pages_that_failed_and_syncs_on_demand(library, site):
    shell = '<div id="app">Loading…</div><script src="/app.js"></script>'
    site.pages = {"/h": page("Home", "/h/a", "/h/b"), "/h/a": ("", 500), "/h/b": shell}
    source = sync(library, "website", f"{site.url}/h")
    causes = {name[-1]: cause for name, cause in source["failures"].items()}
    assert "HTTP 500" in causes["a"] and "JavaScript" in causes["b"]
    site.pages |= {"/h/a": page("A"), "/h/b": page("B")}
    assert library.call("POST", f"/v1/kb/sources/{source['id']}/sync?wait=true")["failures"] == {}
    assert names(library) == {"h", "a", "b"}


def test_a_source_added_twice_is_one(library, tmp_path):
    (tmp_path / "a.md").write_text("A")
    assert sync(library, "folder", tmp_path)["id"] == sync(library, "folder", f"{tmp_path}/")["id"]


def test_removing_a_source_spares_the_pages_that_another_has(library, site):
    site.pages = {"/h": page("Home", "/h/a"), "/h/a": page("A", "/h/a/b"), "/h/a/b": page("B")}
    narrow, wide = (
        library.call(
            "POST", "/v1/kb/sources?wait=true", json={"kind": "website", "location": site.url + path}
        )
        for path in ("/h/a", "/h")
    )
    for source, left in ((wide, {"a", "b"}), (narrow, set())):
        library.call("DELETE", f"/v1/kb/sources/{source['id']}")
        eventually(lambda: not library.desk.sources.syncing())
        assert names(library) == left
