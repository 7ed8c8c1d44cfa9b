from io import BytesIO

import pptx
import pytest
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from tests.kb_ingest.files import fill, saved
from tests.kb_ingest.reading import read, text_of

PLACE = (0, 2_000_000, 900_000, 900_000)


@pytest.fixture
def deck():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    return deck


def text_box(shapes, text, place=PLACE):
    box = shapes.add_textbox(*place)
    box.text_frame.text = text
    return box


def test_a_chart_gives_its_title_labels_and_figures(deck):
    data = CategoryChartData(number_format='0.0 "days"')
    data.categories = ["Europe", "Asia"]
    data.add_series("Post", [3, 7.5])
    data.add_series("Courier", [None, 2])
    chart = deck.slides[0].shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *PLACE, data).chart
    chart.chart_title.text_frame.text = "Delivery times"
    assert text_of("a.pptx", saved(deck)) == (
        "Delivery times\n\n| | Post | Courier |\n|---|---|---|\n| Europe | 3.0 days | |\n| Asia | 7.5 days | 2.0 days |"
    )


def test_hidden_and_parked_shapes_are_left_out(deck):
    shapes = deck.slides[0].shapes
    text_box(shapes, "Seen")
    text_box(shapes, "Parked", (deck.slide_width + 1, 0, 900, 900))
    text_box((group := shapes.add_group_shape()).shapes, "In a hidden group")
    for shape in (group, text_box(shapes, "Hidden")):
        shape.element.find("*/{*}cNvPr").set("hidden", "1")
    assert text_of("a.pptx", saved(deck)) == "Seen"


def test_numbers_links_and_merged_cells(deck):
    shapes = deck.slides[0].shapes
    steps = text_box(shapes, "Pack\nPost", (0, 0, 900, 900)).text_frame.paragraphs
    for step in steps:
        style = step._p.get_or_add_pPr()
        style.append(
            style.makeelement(style.tag.replace("pPr", "buAutoNum"), type="arabicPeriod", startAt="3")
        )
    steps[1].runs[0].hyperlink.address = "https://example.com/"
    fill(table := shapes.add_table(3, 2, *PLACE).table, [["Size", "Price"], ["S", "20"], ["M", ""]])
    table.cell(1, 1).merge(table.cell(2, 1))
    assert text_of("a.pptx", saved(deck)) == (
        "3. Pack\n4. [Post](https://example.com/)\n\n| Size | Price |\n|---|---|\n| S | 20 |\n| M | 20 |"
    )


def test_a_picture_is_named_as_unread(deck):
    Image.new("L", (9, 9)).save(picture := BytesIO(), "png")
    deck.slides[0].shapes.add_picture(picture, 0, 0)
    assert read("a.pptx", saved(deck)).warnings == [
        "Pictures and embedded objects are not read, on slides: 1."
    ]
