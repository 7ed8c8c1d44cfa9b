"""The manual, held to the code."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from agent.profile import Profile
from services.access.tokens import Identity, verify
from services.evaluation.questions import read_questions
from services.settings import Settings
from stores.tables import Table
from tests.deploy.tools import render
from tests.references import DOCS, pages
from tests.support.running import API_KEY, SIGNING_KEY

PAGES = [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")]


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def output(*command):
    keys = {"FRONTDESK_API_KEY": API_KEY, "FRONTDESK_SIGNING_KEY": SIGNING_KEY}
    return subprocess.check_output(command, env=os.environ | keys, text=True).strip()


def test_the_references_are_current():
    assert [path.name for path, text in pages() if path.read_text() != text] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_settings_exist(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '.')}$", target.read_text()), anchor
    named = {name.lower() for name in re.findall(r"FRONTDESK_([A-Z_]+)", page.read_text())}
    assert named <= {*Settings.model_fields, "secrets", "demo"}


def test_every_table_is_accounted_for():
    assert set(Table.metadata.tables) <= set(re.findall(r"`(\w+)`", (DOCS / "memory.md").read_text()))


def test_the_profile_and_the_questions(tmp_path):
    assert Profile.model_validate(tomllib.loads(example("answers.md", "toml"))).lookups
    (tmp_path / "q.csv").write_text(example("answers.md", "csv"))
    labels = [each.label for each in read_questions(tmp_path / "q.csv")]
    assert labels == ["answer", "decline", "answer", "ask back", "hand over"]


@pytest.mark.parametrize(
    ("language", "command"), [("python", [sys.executable, "-c"]), ("js", ["node", "-e"])]
)
def test_signing_a_token(language, command):
    if not shutil.which(command[0]):
        pytest.skip("no Node.js")
    assert verify(output(*command, example("widget.md", language)), [SIGNING_KEY]) == Identity("customer-42")


def test_chatting_with_the_openai_client(front):
    code = example("api.md", "python").replace("http://127.0.0.1:8080", front.url)
    assert "refunds.md" in output(sys.executable, "-c", code)


def test_the_helm_flags():
    flags = re.findall(r"--set ([^\s`]+)", (DOCS / "helm.md").read_text())
    assert flags and all(render("--set", each) for each in flags)
