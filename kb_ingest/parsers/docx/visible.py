"""Rewriting Word's XML to what Word shows: less what is hidden, plus what Mammoth would pass over."""

from typing import Any

from kb_ingest.parsers.docx.styles import Styles, first_value, value_of
from kb_ingest.parsers.drawings import from_symbol_font
from kb_ingest.parsers.package import attribute, is_on, name_of

# How an equation's parts are typed on one line.
EQUATIONS = {"f": "({num})/({den})", "sSup": "{e}^({sup})", "sSub": "{e}_({sub})", "rad": "{deg}√({e})"}
EQUATIONS |= {"sSubSup": "{e}_({sub})^({sup})", "d": "({e})", "func": "{fName} {e}"}
EQUATIONS |= {"nary": "{chr}_({sub})^({sup}) {e}"}


def new_element(beside: Any, name: str) -> Any:
    return beside.makeelement(f"{beside.tag.rpartition('}')[0]}}}{name}")


def new_run(beside: Any, text: str) -> Any:
    run = new_element(beside, "r")
    run.append(new_element(beside, "t"))
    run[0].text = text
    return run


def keep_visible(part: Any, styles: Styles) -> None:
    for element in list(part.iter("{*}del", "{*}moveFrom")):
        if len(element):  # an empty one marks a deleted paragraph or row, which Mammoth knows
            _remove(element)
    for name in part.findall(".//{*}docPr"):
        if is_on(name.get("hidden")):
            _remove(next(name.iterancestors("{*}r"), name))
    for row in part.findall(".//{*}tr"):
        if is_on(value_of(row.find("{*}trPr"), "hidden")):
            _remove(row)
    for control in part.findall(".//{*}sdt"):
        if is_on(value_of(control.find("{*}sdtPr"), "showingPlcHdr")):  # "Click here to enter text."
            for text in control.iter("{*}t"):
                text.text = ""
    is_on_white = part.find("{*}background") is None and not any(
        is_on(anchor.get("behindDoc")) for anchor in part.iter("{*}anchor")
    )
    for paragraph in part.findall(".//{*}p"):
        _keep_visible_runs(paragraph, styles, is_on_white)
    _write_out(part)


def _keep_visible_runs(paragraph: Any, styles: Styles, is_on_white: bool) -> None:
    is_on_white = is_on_white and name_of(paragraph.getparent()) == "body"
    for run in paragraph.findall(".//{*}r"):
        if next(run.iterancestors("{*}p"), None) is not paragraph:  # in a text box
            continue
        layers = styles.of_run(run.find("{*}rPr"), paragraph)
        is_white = is_on_white and (first_value(layers, "color") or "").upper() == "FFFFFF"
        if is_on(first_value(layers, "vanish")) or (
            is_white and not _is_shaded(layers + styles.of_paragraph(paragraph))
        ):
            _remove(run)
            continue
        if attribute(run.find("{*}rPr/{*}rFonts"), "ascii") == "Wingdings":
            for text in run.findall("{*}t"):
                text.text = from_symbol_font(text.text or "")
        if is_on(first_value(layers, "dstrike")) or is_on(first_value(layers[1:], "strike")):
            if run.find("{*}rPr") is None:
                run.insert(0, new_element(run, "rPr"))
            run.find("{*}rPr").append(new_element(run, "strike"))
    mark = styles.of_run(paragraph.find("{*}pPr/{*}rPr"), paragraph)
    if is_on(first_value(mark, "vanish")) and paragraph.find(".//{*}r") is None:
        _remove(paragraph)  # so that it takes no number


def _is_shaded(layers: list[Any]) -> bool:
    fills = (attribute(layer.find("{*}shd"), "fill") or "auto" for layer in layers)
    return bool(first_value(layers, "highlight")) or any(
        fill.upper() not in ("AUTO", "FFFFFF") for fill in fills
    )


def _write_out(part: Any) -> None:
    for equation in part.findall(".//{*}oMathPara") + part.findall(".//{*}oMath"):
        if (paragraph := next(equation.iterancestors("{*}p"), None)) is not None:
            equation.getparent().replace(equation, new_run(paragraph, f" {_typed(equation)} "))
    for field in part.findall(".//{*}fldSimple"):
        field.tag = new_element(field, "smartTag").tag  # whose content Mammoth reads
        if (code := attribute(field, "instr") or "").strip().startswith("HYPERLINK"):
            _spell_out_field(field, code)
    for box in part.findall(".//{*}txbxContent"):
        _lift_text_box(box)
    for row in part.findall(".//{*}tr"):
        for _ in range(min(int(value_of(row.find("{*}trPr"), "gridBefore") or 0), 63)):
            row.find("{*}trPr").addnext(new_element(row, "tc"))


def _spell_out_field(field: Any, code: str) -> None:
    def run_of(name: str, kind: str = "") -> Any:
        run = new_run(field, code)
        run[0].tag = new_element(field, name).tag
        run[0].set(new_element(field, "fldCharType").tag, kind)
        return run

    field[:0] = [run_of("fldChar", "begin"), run_of("instrText"), run_of("fldChar", "separate")]
    field.append(run_of("fldChar", "end"))


def _lift_text_box(box: Any) -> None:
    """Word stores a box twice, in its new way and its old. Its text goes once after its paragraph."""
    paragraph = next(box.iterancestors("{*}p"), None)
    versions = next(box.iterancestors("{*}Fallback"), None)
    is_second = versions is not None and versions.getparent().find("{*}Choice//{*}txbxContent") is not None
    blocks = list(box)
    del box[:]
    if paragraph is not None and not is_second:
        for block in blocks:
            paragraph.addnext(block)
            paragraph = block


def _typed(node: Any) -> str:
    name = name_of(node)
    if name == "t":
        return str(node.text or "")
    if name not in EQUATIONS:
        return "".join(map(_typed, node))
    keys = ("num", "den", "e", "sup", "sub", "deg", "fName")
    parts = {key: ", ".join(map(_typed, node.findall(f"{{*}}{key}"))) for key in keys}
    return EQUATIONS[name].format(chr=value_of(node.find("{*}naryPr"), "chr") or "∫", **parts)


def _remove(element: Any) -> None:
    if element.getparent() is not None:
        element.getparent().remove(element)
