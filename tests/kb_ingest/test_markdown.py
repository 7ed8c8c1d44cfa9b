import pytest

from tests.kb_ingest.reading import read, text_of

SEEN_AS = {
    "imports": (
        "import useBaseUrl from '@docusaurus/useBaseUrl';\nimport {A,\n B} from 'c'\n\nHello.",
        "Hello.",
    ),
    "a word is no import": ("import your data from a file.", "import your data from a file."),
    "jsx": (
        '<div className="a">\n  <img alt="x" src={useBaseUrl(\'a.png\')} />\n</div>\nHello.<hr / >',
        "Hello.",
    ),
    "admonition": (":::tip Good to know\nPress **Save**.\n:::", "**Good to know**\n\nPress **Save**."),
    "tabs": (
        '<Tabs>\n  <TabItem value="m" label="Mac">\n\n    Press A.\n\n  </TabItem>\n</Tabs>',
        "**Mac**\n\nPress A.",
    ),
    "mkdocs": ('!!! warning "Careful"\n\n    It is final.', "**Careful**\n\nIt is final."),
    "jekyll": ("{% comment %}Secret{% endcomment %}\nHello.\n{: .note }", "Hello."),
    "hugo": ("+++\ntitle = 'A'\n+++\n{{< hint info >}}\nHello.\n{{< /hint >}}", "Hello."),
    "comments": (
        "A <!-- staff only --> B {/* staff */}\n\n<!--\n## Staff\n\nSecret\n-->\n[//]: # (Secret)",
        "A B",
    ),
    "hidden": ('Hello.\n\n<div style={{display: "none"}}>\n\nSecret\n\n</div>', "Hello."),
    "hidden paragraph": ('Hello.\n\n<p style="display:none;">\n  Secret\n</p>\n\nBye.', "Hello.\n\nBye."),
    "a link's class": ("[Shop](https://shop.example){link-arrow}", "[Shop](https://shop.example)"),
    "code": (
        "```html\n<!-- kept -->\n<div>\n```\n\nUse `<head>`.",
        "```html\n<!-- kept -->\n<div>\n```\n\nUse `<head>`.",
    ),
    "footnotes": (
        "Buy Pro[^old][^1].\n\n[^old]: Not sold to\n  new customers.\n[^1]: <https://a.example>\n\nMatch `[^1]` or [^a].",
        "Buy Pro (Not sold to new customers.) (https://a.example).\n\nMatch `[^1]` or [^a].",
    ),
    "a footnote with a list": ("Go[^1].\n\n[^1]: See:\n\n- A", "Go[^1].\n\n[^1]: See:\n\n- A"),
    "placeholder": ("Open <your-domain>/admin.", "Open <your-domain>/admin."),
    "numbers": ("3. Press **Save**\n1. Wait ![a](a.png)", "3. Press **Save**\n4. Wait"),
    "html table": (
        "<table>\n  <tr>\n    <th>Plan</th>\n    <th>Fee</th>\n  </tr>\n\n  <tr>\n    <td>Pro</td>\n    <td>9</td>\n  </tr>\n</table>",
        "| Plan | Fee |\n|---|---|\n| Pro | 9 |",
    ),
}


@pytest.mark.parametrize(("source", "seen"), SEEN_AS.values(), ids=SEEN_AS)
def test_a_page_is_read_as_its_reader_sees_it(source, seen):
    assert text_of("a.md", source) == seen


def test_a_long_footnote_is_not_copied_to_a_thousand_places():
    page = "Yes[^1]. " * 1000 + "\n\n[^1]: " + "Only on weekdays. " * 50
    assert text_of("a.md", page).count("Only on weekdays.") == 50


def test_what_only_the_site_can_draw_is_named():
    assert read("a.mdx", "Prices:\n\n<PriceTable />\n\nAll are monthly.").warnings == [
        "Left out, since only the site can draw them: PriceTable."
    ]
