import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tests.kb_ingest.files import saved
from tests.kb_ingest.reading import by_heading, text_of

NAMESPACES = nsdecls("w", "m") + ' xmlns:v="urn:schemas-microsoft-com:vml"'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=""):
    return f"<w:p><w:pPr>{style}</w:pPr>{''.join(runs)}</w:p>"


def row(*texts, style=""):
    return f"<w:tr><w:trPr>{style}</w:trPr>{''.join(f'<w:tc>{paragraph(run(text))}</w:tc>' for text in texts)}</w:tr>"


def document_of(*blocks):
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>"))
    return document


def text(document):
    return text_of("a.docx", saved(document))


HIDDEN = {
    "hidden": paragraph(run("Secret", "<w:vanish/>")),
    "by a style": paragraph(run("Secret", '<w:rStyle w:val="Aside"/>')),
    "by a paragraph's style": paragraph(run("Secret"), style='<w:pStyle w:val="Staff"/>'),
    "white": paragraph(run("Secret", '<w:color w:val="FFFFFF"/>')),
    "deleted": paragraph(f"<w:del>{run('Secret')}</w:del>"),
    "moved": paragraph(f"<w:moveFrom>{run('Secret')}</w:moveFrom>"),
    "deleted row": f"<w:tbl>{row('Secret', 'Secret', style='<w:del/>')}</w:tbl>",
}


@pytest.mark.parametrize("hidden", HIDDEN.values(), ids=HIDDEN)
def test_what_word_hides_is_left_out(hidden):
    document = document_of(paragraph(run("Seen", '<w:vanish w:val="0"/>')), hidden)
    base = document.styles.add_style("Base", WD_STYLE_TYPE.CHARACTER)
    base.font.hidden = document.styles.add_style("Staff", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.CHARACTER).base_style = base
    document.add_comment(document.paragraphs[0].runs, "Secret")
    assert text(document) == "Seen"


SHOWN = {
    "white on a colour": (paragraph(run("A", '<w:color w:val="FFFFFF"/>'), style='<w:shd w:fill="000080"/>'), "A"),
    "inserted": (paragraph(f"<w:ins>{run('New')}</w:ins>"), "New"),
    "struck": (paragraph(run("9", "<w:dstrike/>"), run(" 5")), "~~9~~ 5"),
    "tick": (paragraph(run("ü", '<w:rFonts w:ascii="Wingdings"/>'), run(" Free")), "✓ Free"),
    "field": (
        paragraph(f"<w:fldSimple w:instr='HYPERLINK \"https://example.com/\"'>{run('Form')}</w:fldSimple>"),
        "[Form](https://example.com/)",
    ),
    "text box": (
        paragraph(run("A"), f"<w:r><w:pict><v:oval><v:textbox><w:txbxContent>{paragraph(run('B'))}</w:txbxContent></v:textbox></v:oval></w:pict></w:r>"),
        "A\n\nB",
    ),
    "equation": (
        paragraph("<m:oMath><m:f><m:num><m:r><m:t>fee</m:t></m:r></m:num><m:den><m:r><m:t>12</m:t></m:r></m:den></m:f></m:oMath>"),
        "(fee)/(12)",
    ),
    "ragged": (
        "<w:tbl>" + row("Plan", "Fee") + row("9", style='<w:gridBefore w:val="1"/>') + row("A", "B", "C") + "</w:tbl>",
        "| Plan | Fee | |\n|---|---|---|\n| | 9 |\n| A | B | C |",
    ),
    "nested": (
        f"<w:tbl>{row('Plan', 'Fees')}<w:tr><w:tc>{paragraph(run('Pro'))}</w:tc><w:tc><w:tbl>{row('EU', '5')}{row('US', '6')}</w:tbl></w:tc></w:tr></w:tbl>",
        "| Plan | Fees |\n|---|---|\n| Pro | EU, 5; US, 6 |",
    ),
}  # fmt: skip


@pytest.mark.parametrize(("xml", "seen"), SHOWN.values(), ids=SHOWN)
def test_what_word_shows_is_read(xml, seen):
    assert text(document_of(xml)) == seen


def test_lists_have_the_numbers_that_word_shows():
    def item(words, level=0):
        return paragraph(
            run(words), style=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>'
        )

    document = document_of(
        item("Pack"), item("Box", 1), item("Tape", 1), paragraph(run("Then:")), item("Post")
    )
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for level, start, kind, label in [(0, 4, "decimal", "%1."), (1, 1, "lowerLetter", "%1%2)")]
    )
    document.part.numbering_part.element.extend(
        parse_xml(
            f'<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
            '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num></w:numbering>'
        )
    )
    assert text(document) == "4. Pack\n   - 4a) Box\n   - 4b) Tape\n\nThen:\n\n5. Post"


def test_a_footnote_stays_with_its_paragraph_and_a_footer_is_read_once():
    note = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="2"/></w:r>'
    document = document_of()
    document.add_heading("Fees", 2)
    document.element.body.insert(1, parse_xml(f"<w:p {NAMESPACES}>{run('It costs 5')}{note}</w:p>"))
    document.add_heading("Hours", 2)
    document.add_paragraph("Always open.")
    notes = f'<w:footnotes {NAMESPACES}><w:footnote w:id="2">{paragraph(run("Before tax."))}</w:footnote></w:footnotes>'
    part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
    document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.sections[0].footer.add_paragraph("Call 0800 123 456")
    page_number = (
        f'<w:p {NAMESPACES}>{run("Page ")}<w:fldSimple w:instr="PAGE">{run("1")}</w:fldSimple></w:p>'
    )
    document.sections[0].header._element.append(parse_xml(page_number))
    document.sections[0].first_page_header.add_paragraph("Not switched on")
    assert by_heading("a.docx", saved(document)) == {
        "Fees": "It costs 5[1]\n\n[1] Before tax.",
        "Hours": "Always open.",
        "": "Call 0800 123 456",
    }
