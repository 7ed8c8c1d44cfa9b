import pytest

from kb_ingest.parsers import parse
from stores.errors import Unreadable
from tests.kb_ingest.reading import by_heading, pieces, text_of

HIDDEN = [
    "<!-- Secret -->",
    "<p hidden>Secret</p>",
    '<p style="display: none">Secret</p>',
    '<p style="font-size:0px">Secret</p>',
    '<p style="position:absolute;left:-9999px">Secret</p>',
    '<p class="d-none">Secret</p>',
    '<style>p, .a::before { color: red } div .staff { display:none }</style><div><p class="staff">Secret</p></div>',
    '<button data-bs-target="#m"></button><div id="m" class="modal" hidden>Secret</div>',
    '<input type="hidden" value="Secret"><template>Secret</template>',
]
FAQS = {
    "details": "<details><summary>{q}</summary><p>{a}</p></details>",
    "details in a list": "<ul><li><details><summary><b>{q}</b></summary>{a}</details></li></ul>",
    "named panel": '<h3><button aria-controls="p{n}">{q}<span>+</span></button></h3><div id="p{n}" hidden>{a}</div>',
    "next panel": '<button class="accordion">{q}</button><div style="display:none"><p>{a}</p></div>',
    "by a rule": '<style>.a{{display:none}}</style><div><div class="faq-q">{q}</div><div class="a">{a}</div></div>',
    "terms": "<dl><dt>{q}</dt><dd>{a}</dd></dl>",
}
PAIRS = {"Can I return it?": "Within 30 days.", "Is it free?": "Only in Europe."}


@pytest.mark.parametrize("hidden", HIDDEN)
def test_what_a_page_hides_is_left_out(hidden):
    assert text_of("a.html", f"<p>Seen</p>{hidden}") == "Seen"


@pytest.mark.parametrize(
    "page",
    [
        '<p class="hidden md:block">Seen</p>',
        '<p aria-hidden="true">Seen</p>',
        "<style>@media print { p { display: none } }</style><p>Seen</p>",
        '<style>.a { display: none } :checked ~ .a { display: block }</style><p class="a">Seen</p>',
        '<p>Seen</p><script src="analytics.js"></script>',
    ],
)
def test_what_only_looks_hidden_is_read(page):
    assert text_of("a.html", page) == "Seen"


@pytest.mark.parametrize("item", FAQS.values(), ids=FAQS)
def test_each_question_heads_its_answer(item):
    items = "".join(item.format(q=q, a=a, n=n) for n, (q, a) in enumerate(PAIRS.items()))
    assert by_heading("a.html", f"<h1>Help</h1>{items}<p>Write to us.</p>") == PAIRS | {"": "Write to us."}


def test_a_page_titled_with_a_question_keeps_its_headings():
    page = """<h1 class="faq-title">Need help?</h1><div><h2>Post</h2>
        <button>Abroad</button><div class="hidden">It takes a week.</div></div>"""
    assert by_heading("a.html", page) == {"Post": "**Abroad**\n\nIt takes a week."}


def test_panels_that_stand_apart_from_their_buttons_are_matched():
    page = """<div><button aria-controls="b">Mac</button><button aria-controls="a">Windows</button></div>
        <div id="a">Press Ctrl.</div><div id="b" hidden>Press Cmd.</div>"""
    assert text_of("a.html", page) == "**Windows**\n\nPress Ctrl.\n\n**Mac**\n\nPress Cmd."


@pytest.mark.parametrize("gap", ["", "\n", "\n        "])
def test_a_table_reads_the_same_however_it_is_typed(gap):
    tags = "<table> <tr> <th> Plan </th> <th> Fee </th> </tr> <tr> <td> <p> Pro </p> </td> <td> 9 </td> </tr> </table>"
    assert text_of("a.html", tags.replace(" ", gap)) == "| Plan | Fee |\n|---|---|\n| Pro | 9 |"


@pytest.mark.parametrize(
    ("cell", "seen"),
    [
        ('<img class="emoticon emoticon-tick" src="check.svg" alt="(tick)">', "✓"),
        ('<img class="emoticon emoticon-cross" src="error.svg" alt="(error)">', "✗"),
        ('<div class="checkbox checkbox-on"></div>', "☑"),
        ('<i class="fa fa-check"></i>', "✓"),
        ('<svg aria-label="Not included"><path/></svg>', "Not included"),
        ('<input type="checkbox" disabled>', "☐"),
        ("<ul><li>Mail</li><li>Chat</li></ul>", "• Mail; • Chat"),
        ("5<sup>1</sup>", "5¹"),
    ],
)
def test_a_cell_keeps_its_marks_and_lists(cell, seen):
    assert text_of("a.html", f"<table><tr><th>Plan<th>Help<tr><td>Pro<td>{cell}</table>").endswith(
        f"| Pro | {seen} |"
    )


def test_exports_have_their_pages_own_titles():
    [confluence] = pieces(
        "Returns_98311.html",
        """<title>Help : Returns</title><h1 id="title-heading">Help : Returns</h1>
        <div class="page-metadata">Created by Ann</div><div id="main-content" class="wiki-content group">
        <ul class="inline-task-list"><li class="checked">Pack it</li></ul></div>""",
    )
    assert (confluence.title, confluence.text) == ("Returns", "- ☑ Pack it")
    assert pieces(f"Price list {'0a' * 16}_all.csv", "Plan,Fee\nPro,9")[0].title == "Price list"


@pytest.mark.parametrize(
    "body",
    [
        '<div id="root"></div><footer>© Acme</footer>',
        "<h1>Acme Help</h1><p>Loading…</p>",
        "<noscript>Enable it</noscript>",
    ],
)
def test_an_application_shell_fails_with_the_cause(body):
    with pytest.raises(Unreadable, match="draws its text with JavaScript"):
        parse(".html", f'{body}<script src="app.js"></script>'.encode())


@pytest.mark.parametrize(
    ("charset", "text"), [("iso-8859-2", "Opłata 5 zł"), ("koi8-r", "Цена"), ("latin1", "café €5")]
)
def test_a_declared_charset_is_believed(charset, text):
    page = f'<meta charset="{charset}"><p>{text}</p>'
    assert text_of("a.html", page.encode(charset.replace("latin1", "cp1252"))) == text
    assert text_of("a.html", page.encode("utf-16")) == text
