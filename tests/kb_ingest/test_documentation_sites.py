"""A documentation site's source, and the pages that are built of it."""

from io import BytesIO
from zipfile import ZipFile

import pytest

from kb_ingest.links import check_link_base
from kb_ingest.sources.folder import read_path
from stores.errors import InvalidInput
from tests.kb_ingest.reading import read, text_of

FEE = "The fee is 5 euros."
TEMPLATES = {  # the source, what is read, and what a warning names
    "Markdoc": ('{% callout type="note" meta={a: 1} %}\nHello.\n{% /callout %}', "Hello.", ""),
    "front matter": (
        "---\ndays: 30\n---\n{{ page.days }}, {{ days }}, {frontMatter.days}, {% $frontmatter.days %}",
        "30, 30, 30, 30",
        "",
    ),
    "assigned": (
        '{% assign plan = "Pro" %}\nexport const fee = 5;\n\n{{ plan }} costs {fee}.',
        "Pro costs 5.",
        "",
    ),
    "settled": (
        '---\nplan: pro\n---\n{% if page.plan == "free" %}A{% elsif page.plan == "pro" %}B{% else %}C{% endif %}',
        "B",
        "",
    ),
    "nested": (
        "---\na: true\nb: false\n---\n{% if a %}A{% unless b %}B{% endunless %}{% if b %}C{% endif %}{% endif %}.",
        "AB.",
        "",
    ),
    "unsettled": (
        "Fees.\n\n{% if site.cloud %}It is free.{% else %}It costs 5.{% endif %}",
        "Fees.",
        "if site.cloud",
    ),
    "unsettled in Markdoc": (
        "Fees.\n\n{% if $cloud %}\nFree.\n{% else /%}\nFive.\n{% /if %}",
        "Fees.",
        "if $cloud",
    ),
    "unsettled in MDX": ("Fees.\n\n{isCloud ? <p>Free.</p> : <p>Five.</p>}", "Fees.\n\n[…]", "isCloud"),
    "typed as in YAML": (
        "---\nfree: no\nv: 2.5\n---\n{% if free %}A{% endif %}{% if v == 2.5 %}B{% endif %}",
        "B",
        "",
    ),
    "a filter": (
        "---\nprice: 10\n---\nA year is {{ page.price | times: 12 }}.",
        "A year is […].",
        "page.price",
    ),
    "over two lines": (
        'Fees.\n\n{% if site.sale == "20%" and\n  site.b %}Free{% else %}Five{% endif %}',
        "Fees.",
        "site.sale",
    ),
    "a site's own condition": ("Fees.\n\n{{< if-cloud >}}Free{{< /if-cloud >}}", "Fees.", "if-cloud"),
    "an example in code": (
        "---\ndescription: A\n---\nWrite `{{description}}`.",
        "Write `{{description}}`.",
        "",
    ),
    "a loop": ("Plans.\n\n{% for each in site.plans %}- {{ each }}\n{% endfor %}", "Plans.", "for each"),
    "unknown": ("It takes {{ refund_days }} days.", "It takes […] days.", "refund_days"),
    "imported": ("import {days} from '@site/vars';\n\nIt takes {days} days.", "It takes […] days.", "days"),
    "Hugo": ('Fees {{< param "fee" >}}.\n\n{{< price-table >}}', "Fees […].", "price-table"),
    "not to be found": ('Fees.\n\n--8<-- "fees.md"\n\n{% include more.md %}', "Fees.", "more.md"),
    "a product's placeholder": (
        "Write {{first_name}} or {name}.",
        "Write {{first_name}} or {name}.",
        "first_name",
    ),
    "code": ("Write `{% if a %}` or {% raw %}{{ a }}{% endraw %}.", "Write `{% if a %}` or {{ a }}.", ""),
}


@pytest.mark.parametrize(("source", "seen", "named"), TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_is_worked_out_or_named(source, seen, named):
    warnings = " ".join(read("a.md", source).warnings)
    assert text_of("a.md", source) == seen
    assert named in warnings if named else not warnings


def test_so_is_a_sites_source_in_html():
    source = "---\ntitle: Fees\nfee: 5\n---\n<p>{% callout %}It costs {{ page.fee }}.{% endcallout %}{% if a %} Or 6.{% endif %}</p>"
    assert text_of("a.html", source) == "It costs 5."


SITES = {
    "Docusaurus": {
        "docs/a.mdx": "import Fee from '../parts/_fee.mdx';\n\n<Fee amount=\"5\" />",
        "parts/_fee.mdx": "The fee is {props.amount} euros.",
    },
    "from the top": {
        "docs/a.mdx": 'import Fee from "@site/docs/_fee.md"\n\n<Fee/>',
        "docs/_fee.md": f"---\nid: x\n---\n{FEE}",
    },
    "MkDocs": {
        "docs/a.md": '--8<-- "snippets/fee.md"',
        "snippets/fee.md": "The fee is {{ fee }} euros.",
        "mkdocs.yml": "extra:\n  fee: 5\n  key: secret\nmarkdown_extensions:\n  - emoji: !!python/name:a.b",
    },
    "Jekyll": {
        "docs/a.md": '---\ntitle: A\n---\n{% if site.paid %}{% include fee.html unit="euros" %}{% else %}Free.{% endif %}',
        "_includes/fee.html": "The fee is {{ site.fee }} {{ include.unit }}.",
        "_config.yml": "fee: 5\npaid: true",
    },
    "a section": {
        "docs/a.md": '--8<-- "snippets/fee.md:eu"',
        "snippets/fee.md": f"Free.\n<!-- --8<-- [start:eu] -->\n{FEE}\n<!-- --8<-- [end:eu] -->\nFree.",
    },
    "between two marks": {
        "docs/a.md": '{% include-markdown "../includes/fee.md"\n  start="<!--eu-->" end="<!--/eu-->" %}',
        "includes/fee.md": f"<!--eu-->{FEE}<!--/eu-->\n\nFree.",
    },
    "Hugo": {
        "docs/a.md": '{{% include "/includes/fee.md" %}}',
        "includes/fee.md": "{!inner.md!}",
        "includes/inner.md": FEE,
    },
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("files", SITES.values(), ids=SITES)
def test_a_partial_is_read_in_the_page_that_includes_it(tmp_path, files):
    [page] = [each for each in read_path(written(tmp_path, files), None) if hasattr(each, "content")]
    assert (text_of(page.name, page.content), read(page.name, page.content).warnings) == (FEE, [])
    assert b"secret" not in page.content
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    assert text_of("site.zip", packed.getvalue()) == FEE


def test_an_include_reaches_nothing_hidden_or_outside_and_ends(tmp_path):
    page = "Hello.\n\n{% include ../out.md %}\n{% include .env.txt %}\n{% include a.md %}"
    written(tmp_path, {"out.md": "Secret", "site/.env.txt": "Secret", "site/a.md": page})
    [entry] = read_path(tmp_path / "site", None)
    assert text_of("a.md", entry.content) == "Hello."
    bomb = {f"{n}.md": f"{{% include {n + 1}.md %}}\n" * 100 for n in range(6)}
    assert "Too large" in next(read_path(written(tmp_path / "bomb", bomb), None)).cause


def test_a_link_base_may_be_a_template(tmp_path):
    written(tmp_path, {"a.md": "---\nID: 360012\nslug: gift cards\n---\nHello.", "b.md": "Hello."})
    check_link_base(base := "https://help.example/articles/{id}-{slug}?from={name}")
    first, note, second = read_path(tmp_path, base)
    assert (first.link, second.link) == ("https://help.example/articles/360012-gift%20cards?from=a", None)
    assert note.text == "b.md gets no link, since its front matter has no 'id'."
    with pytest.raises(InvalidInput):
        check_link_base("https://{host}/a")


TABS = {
    "Docusaurus": """<div class="tabs-container tabList_a"><ul role="tablist" class="tabs">
        <li role="tab" aria-selected="true" class="tabs__item">Norway</li><li role="tab" class="tabs__item">Portugal</li></ul>
        <div class="margin-top--md"><div role="tabpanel"><p>Shipping costs 90 kroner.</p></div>
        <div role="tabpanel" hidden=""><p>Shipping costs 4 euros.</p></div></div></div>""",
    "Material": """<style>.tabbed-block { display: none }</style><div class="tabbed-set tabbed-alternate">
        <input checked id="t1" type="radio"><input id="t2" type="radio">
        <div class="tabbed-labels"><label for="t1">Norway</label><label for="t2">Portugal</label></div>
        <div class="tabbed-content"><div class="tabbed-block"><p>Shipping costs 90 kroner.</p></div>
        <div class="tabbed-block"><p>Shipping costs 4 euros.</p></div></div></div>""",
    "older Material": """<div class="tabbed-set"><input id="t1" type="radio"><label for="t1">Norway</label>
        <div class="tabbed-content"><p>Shipping costs 90 kroner.</p></div><input id="t2" type="radio">
        <label for="t2">Portugal</label><div class="tabbed-content"><p>Shipping costs 4 euros.</p></div></div>""",
}


@pytest.mark.parametrize("html", TABS.values(), ids=TABS)
def test_a_tabs_label_stays_with_its_panel(library, html):
    assert (
        text_of("a.html", html)
        == "**Norway**\n\nShipping costs 90 kroner.\n\n**Portugal**\n\nShipping costs 4 euros."
    )
    library.put("shipping.html", f"<h1>Shipping</h1>{html}")
    answer = library.ask("What does shipping to Portugal cost?").text
    assert answer.index("Portugal") < answer.index("4 euros")


def test_confluences_icons_and_lists_in_a_cell():
    icon = '<img class="emoticon" src="images/icons/emoticons/{}.svg" alt="({})">'
    rows = [
        ("Basic", icon.format("error", "error")),
        ("Pro", icon.format("check", "tick")),
        ("Max", "<ul><li>Scenes</li><li>Timers</li></ul>"),
    ]
    html = "<table><tr><th>Plan</th><th>Has</th></tr>" + "".join(
        f"<tr><td>{a}</td><td>{b}</td></tr>" for a, b in rows
    )
    assert text_of("a.html", html).splitlines()[2:] == [
        "| Basic | ✗ |",
        "| Pro | ✓ |",
        "| Max | • Scenes; • Timers |",
    ]


@pytest.mark.parametrize(
    "source",
    [
        "<Tabs items={['Norway', 'Portugal']}>\n<Tabs.Tab>90</Tabs.Tab>\n<Tabs.Tab>4</Tabs.Tab>\n</Tabs>",
        '{{< tabs items="Norway,Portugal" >}}\n{{< tab >}}90{{< /tab >}}\n{{< tab >}}4{{< /tab >}}\n{{< /tabs >}}',
        "{% tabs fee %}\n{% tab fee Norway %}\n90\n{% endtab %}\n{% tab fee Portugal %}\n4\n{% endtab %}\n{% endtabs %}",
    ],
)
def test_labels_that_are_listed_apart_go_to_their_panels(source):
    assert text_of("a.md", source).split() == ["**Norway**", "90", "**Portugal**", "4"]


@pytest.mark.parametrize(
    ("rows", "tables"),
    [
        (
            "Topic,Team,Way\nRefunds,Finance,Mail\nPress,Sales,Mail\nDelivery,Support,Phone\nRepairs,Shop,Mail",
            1,
        ),
        ("Plan,Price,Seats\nPro,9,5\nMax,19,20\n\nZone,0-2 kg,2-5 kg\nNorway,12,14", 2),
    ],
)
def test_a_row_may_look_like_a_header_and_a_header_like_a_row(rows, tables):
    assert text_of("a.csv", rows).count("|---|---|---|") == tables


@pytest.mark.parametrize(
    ("first", "between"),
    [
        *(
            ("Plan,Price\nPro,9\nMax,Negotiated\nTop,19", gap)
            for gap in ("", "\n", "Shipping,\n", "\nShipping\n")
        ),
        *(("Plan,Support\nPro,Mail\nMax,Phone", gap) for gap in ("\n", "Shipping,\n", "\nShipping\n")),
    ],
)
def test_a_second_table_has_its_own_header(first, between):
    text = text_of("a.csv", f"{first}\n{between}Country,Carrier\nNorway,Posten\nPortugal,CTT")
    assert "\n\n| Country | Carrier |\n|---|---|\n| Norway" in text and text.count("|---|---|") == 2


def test_a_japanese_word_outweighs_the_grammar_around_it(library):
    words = ["返品", "返金", "交換", "配送", "保証", "修理", "解約", "登録", "支払", "請求", "在庫", "予約"]
    for number, word in enumerate(words):
        opening = f"{word}についてのご案内です。" if number % 2 else "お客様へのご案内です。"
        library.put(
            f"{number}.md", f"# ご案内\n\n{opening}{word}をご希望の場合は、マイページからお手続きください。"
        )
    assert [word for word in words if word not in library.texts(f"{word}について教えてください")[0]] == []
