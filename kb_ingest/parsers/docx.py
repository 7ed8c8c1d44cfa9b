"""Word documents."""

from io import BytesIO

import mammoth
from bs4 import BeautifulSoup

from kb_ingest.parsers.html_to_markdown import to_markdown
from kb_ingest.parsers.parsed import Parsed, Part


def parse(content: bytes) -> Parsed:
    html = mammoth.convert_to_html(
        BytesIO(content), style_map="p[style-name='Title'] => h1:fresh", convert_image=lambda _: []
    ).value
    return Parsed([Part(to_markdown(BeautifulSoup(html, "lxml")))])
