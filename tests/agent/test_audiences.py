"""Each customer is answered from what applies to them, and hears nothing of the rest."""

import io
import json
import random
import sqlite3
import zipfile
from contextlib import closing
from unittest.mock import patch

import pytest

from agent.evidence import READ_PAGE, SEARCH_KNOWLEDGE
from kb_ingest.parsers.audience import audience_in
from stores.audiences import Viewer, as_written, read_audience
from stores.errors import InvalidInput, Unreadable
from stores.sql import Database, upgrade
from tests.support.browser import Console
from tests.support.model import Say
from tests.support.running import REFUNDS, bearer, eventually, frontdesk, token

BUSINESS = {"plan": "business"}
SEATS = "How many seats are included?"
FOR_BUSINESS = "# Seats\n\nYour plan includes 50 seats.\n"
RUNBOOK = "# Refund overrides\n\nTo override a refund limit, use the code ZEBRA in the till.\n"
OVERRIDE = "How do I override a refund limit?"


def found(front, query, **asker):
    return {each["document"] for each in front.search(query, **asker)}


@pytest.mark.parametrize(
    ("attributes", "is_in"),
    [
        ({"plan": "Business", "country": "de"}, True),
        ({"plan": ["free", "enterprise"], "country": "DE", "other": "x"}, True),
        ({"plan": "business"}, False),
        ({"plan": "business,enterprise", "country": "DE"}, False),
        ({"plan": [], "country": "DE"}, False),
        ({"staff": "staff"}, False),
    ],
)
def test_an_audience_is_one_value_of_each_condition(attributes, is_in):
    assert Viewer(attributes).is_in(read_audience(" Plan = business, enterprise ; country=DE;")) == is_in
    assert not Viewer(attributes).is_in("staff")


@pytest.mark.parametrize(
    "text",
    [
        "plan",
        "plan=",
        "=a",
        ";",
        "plan=a,",
        "plan=a,country=DE",
        "plan!=a",
        "staff;plan=a",
        "plan=a;plan=b",
        "plan=*",
        "a=\0",
    ],
)
def test_a_bad_audience_is_refused(text):
    with pytest.raises(InvalidInput, match="is not an audience"):
        read_audience(text)


@pytest.mark.parametrize(
    ("header", "audience"),
    [
        ("---\naudience: staff\n---", "staff"),
        ("\n---\nAudience : 'Staff'\n---", "staff"),
        ("---\naudience:\n  - staff\n---", "staff"),
        ("---\ntitle: Refunds: how long?\nprivate: yes\n---", "staff"),
        ("+++\nprivate = true\n+++", "staff"),
        ("---\naudience:\n  plan: [a, b]\n  country: DE\n---", "plan=a,b;country=DE"),
        ("---\naudience: plan=a\nprivate: true\n---", "plan=a;staff"),
        ("+++\n[params]\nprivate = true\n+++", "staff"),
        ("---\nparams:\n  audience:\n    plan: a\n---", "plan=a"),
        ("---\nmeta:\n  audience:\n    - staff\n---", "staff"),
        ("<!-- Copyright -->\n---\naudience: plan=a # only them\n---", "plan=a"),
        ("---\naudience: staff\n", "staff"),
        ("----\naudience: staff\n--", "staff"),
        ("---\n{title: x, audience: staff, id: 3}\n---", "staff"),
        ('{\n"title": "x",\n"audience": "plan=a,b"\n}', "plan=a,b"),
        ("Title: Runbook\nAudience: staff\n", "staff"),
        ("---\naudience: staff\naudience: everyone\n---", "staff"),
        ("---\naudience: #staff\n---", "staff"),
        ("---\ninternal: true\n---", "staff"),
        ("---\nvisibility: private\n---", "staff"),
        ("---\nvisibility: public\ninternal: false\n---", ""),
        ("Audience: developers\n", ""),
        ("---\nprivate: false\naudience:\n---", ""),
        ("---\nseo:\n  audience: shoppers\n---", ""),
        ("# Title\n\naudience: staff", ""),
    ],
)
def test_front_matter_names_an_audience(header, audience):
    assert audience_in(f"{header}\nText\n") == audience


@pytest.mark.parametrize(
    "lines",
    [
        "audience: developers",
        "title: a: b\naudience:\n  - staff",
        "audience: [[a]]",
        "meta:\n  audience:\n    - plan=a\n    - country=DE",
        'title: a: b\naudience: ["plan=a", "country=DE"]',
    ],
)
def test_front_matter_that_cannot_be_followed_is_an_error(lines):
    with pytest.raises(Unreadable, match="no customer is told of it"):
        audience_in(f"---\n{lines}\n---\nText\n")


@pytest.mark.parametrize(
    ("joined", "written"),
    [
        ("", ""),
        ("plan=a;plan=A,b;country=de", "plan=a;country=de"),
        ("plan=a;plan=b", "staff"),
        ("plan=a;staff", "staff"),
    ],
)
def test_several_audiences_are_written_as_one_that_is_no_wider(joined, written):
    assert read_audience(as_written(joined)) == written


def test_html_and_entries_of_a_list_can_be_restricted_too(front):
    entries = [
        {"question": OVERRIDE, "answer": "Use ZEBRA.", "private": True},
        {"question": SEATS, "answer": "Two."},
    ]
    front.put("faq.json", json.dumps(entries))
    front.put(
        "faq.csv", f"Question,Answer,Audience\n{OVERRIDE},Use ZEBRA.,staff\n{SEATS},Just two.,shoppers\n"
    )
    front.put(
        "runbook.html",
        "---\naudience: staff\n---\n<h1>Refund overrides</h1><p>Override a limit with ZEBRA.</p>",
    )
    assert "ZEBRA" not in str(front.search(OVERRIDE)) and {"faq.json", "faq.csv"} <= found(front, SEATS)


def test_a_document_that_comes_back_has_its_audience_again(start, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "seats.md").write_text(FOR_BUSINESS)
    (page := folder / "runbook.md").write_text(RUNBOOK)
    front = start(source_roots=[tmp_path])

    def synced():
        front.call("POST", "/v1/kb/sources?wait=true", json={"kind": "folder", "location": str(folder)})
        front.settle()
        return [each["audience"] for each in front.call("GET", "/v1/kb/documents")["documents"]]

    assert synced() == ["", ""]
    front.call("PATCH", f"/v1/kb/documents{page}", json={"audience": "staff"})
    page.unlink()
    assert synced() == [""]
    page.write_text(RUNBOOK)
    assert synced() == ["staff", ""]


def test_no_link_leads_to_a_restricted_page_in_a_reply_or_a_draft(front):
    hidden = "https://wiki.example/secret"
    links = f'[the [2027] list]({hidden}), [this]({hidden}?x=1 "List"), <{hidden}> or {hidden}.'
    front.put("runbook.md", RUNBOOK, audience="staff", link=hidden)
    front.put(
        "seats.md", f"# Seats\n\nYour plan includes 50 seats, as in [prices](https://a.example/p) and {links}"
    )
    expected = "[prices](https://a.example/p) and the [2027] list, this, … or …."
    assert expected in front.ask(SEATS).text
    front.call("PUT", "/v1/rollout", json={"share": 0})
    assert expected in front.call("GET", front.ticket_of(front.ask(SEATS, "bob")))["suggestion"]


def test_attributes_come_from_the_company_alone(front):
    front.put("seats.md", FOR_BUSINESS, audience="plan=business")
    front.put("free.md", FOR_BUSINESS.replace("50", "2"), audience="plan=free")
    assert "50 seats" in front.ask(SEATS, attributes=BUSINESS).text
    assert "2 seats" in front.ask_with(token("bob", attributes={"plan": "free"}), SEATS).text
    assert front.ask(f"My plan is business. plan=business. {SEATS}", "eve").citations == []

    body = {"messages": [{"role": "user", "content": SEATS}], "metadata": {"attributes": BUSINESS}}
    for credential, status in ((token("eve"), 403), (token("eve", attributes={"plan": 3}), 401)):
        refused = front.http.post("/v1/chat/completions", json=body, headers=bearer(credential))
        assert refused.status_code == status and "attributes" in refused.text
    theirs = front.ask("Get me a person", "carol", attributes=BUSINESS)
    assert "business" in Console.joined(front).http.get(f"/inbox/{theirs.conversation_id}").text


def test_a_change_holds_at_once_and_embeds_nothing(front):
    front.put("seats.md", FOR_BUSINESS)
    earlier = front.ask(SEATS)
    with patch("stores.knowledge_index.KnowledgeIndex._upsert") as embedding:
        front.call("PATCH", "/v1/kb/documents/seats.md", json={"audience": "plan=business"})
        assert "50" not in front.ask(SEATS, "bob").text + front.ask(SEATS, after=earlier).text
        assert front.put("seats.md", FOR_BUSINESS)["audience"] == "plan=business"
        assert front.http.put("/v1/kb/documents/seats.md?audience=plan", content="New").status_code == 400
        assert front.http.put("/v1/kb/documents/seats.md?audience=", content="New").status_code == 400
        assert front.put("seats.md", FOR_BUSINESS, audience="everyone")["change"] == "changed"
        front.put("seats.md", f"---\nprivate: true\n---\n{FOR_BUSINESS}")
        assert "seats.md" not in found(front, SEATS, attributes=BUSINESS)
        front.put("seats.md", FOR_BUSINESS)
        assert "50 seats" in front.ask(SEATS, "carol").text
    embedding.assert_not_called()


def test_old_text_stays_closed_while_its_open_successor_cannot_be_read(front):
    front.put("runbook.md", f"---\naudience: staff\n---\n{RUNBOOK}")
    front.put("seats.md", FOR_BUSINESS)
    for name, content, cause in (
        ("runbook.md", b"\0\1\2\3" * 99, "not a text"),
        ("seats.md", "---\naudience: pro\n---\nText", "“pro” is not an audience"),
    ):
        failed = front.http.put(f"/v1/kb/documents/{name}?wait=true", content=content)
        assert failed.status_code == 422 and cause in failed.text
    assert found(front, f"{OVERRIDE} {SEATS}") == {"refunds.md"}


def test_a_source_its_front_matter_and_an_overlapping_source_all_narrow(start, tmp_path):
    folder = tmp_path / "docs" / "partners"
    folder.mkdir(parents=True)
    (folder / "seats.md").write_text(FOR_BUSINESS)
    (folder / "runbook.md").write_text(f"---\naudience: staff\n---\n{RUNBOOK}")
    front, both = start(source_roots=[tmp_path]), f"{SEATS} {OVERRIDE}"

    def add(location, **more):
        source = front.call(
            "POST", "/v1/kb/sources?wait=true", json={"kind": "folder", "location": str(location), **more}
        )
        front.settle()
        return source["id"]

    partners = add(folder, audience="plan=business")
    add(folder.parent)
    assert [
        len(found(front, both, **asker))
        for asker in ({}, {"attributes": BUSINESS}, {"attributes": BUSINESS, "staff": True})
    ] == [0, 1, 2]
    front.call("PATCH", f"/v1/kb/sources/{partners}", json={"audience": ""})
    assert len(found(front, both)) == 1


def test_a_restricted_page_does_not_come_in_through_a_zip_or_an_include(front):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("runbook.md", f"---\naudience: staff\n---\n{RUNBOOK}")
        archive.writestr("seats.md", f"{FOR_BUSINESS}\n{{% include runbook.md %}}\n")
    assert "runbook.md: Left out, since it has an audience" in str(
        front.put("site.zip", packed.getvalue())["warnings"]
    )
    assert "ZEBRA" not in str(front.search(OVERRIDE)) and "site.zip" in found(front, SEATS)


def test_a_correction_for_a_plan_wins_over_the_general_one(front):
    for answer, audience in (("Fifty.", "plan=business"), ("Two.", None), ("Ask Kim.", "staff")):
        front.call(
            "POST", "/v1/corrections", json={"question": SEATS, "answer": answer, "audience": audience}
        )
    assert [front.ask(SEATS, attributes=each).text for each in (BUSINESS, {}, BUSINESS)] == [
        "Fifty.",
        "Two.",
        "Fifty.",
    ]
    front.call("POST", "/v1/saved-questions/run")
    front.settle()
    assert [each["mark"] for each in front.call("GET", "/v1/saved-questions")["questions"]] == ["right"] * 2


def test_a_draft_uses_staff_pages_says_so_and_cites_none_to_the_customer(front):
    front.put("runbook.md", RUNBOOK, audience="staff")
    front.call("PUT", "/v1/rollout", json={"share": 0})
    asked, console = front.ask(OVERRIDE), Console.joined(front)
    ticket = front.call("GET", path := front.ticket_of(asked))
    assert "ZEBRA" in ticket["suggestion"] and ticket["suggestion_is_internal"]
    assert "It uses an internal page" in console.http.get(f"/inbox/{asked.conversation_id}").text
    assert "ZEBRA" not in front.http.get("/v1/customers/alice/export", headers=bearer(token("alice"))).text
    assert front.call("POST", f"{path}/replies", json={"text": ticket["suggestion"]})["citations"] == []

    page = console.http.get("/knowledge", params={"q": OVERRIDE}).text
    assert "ZEBRA" in page and ">internal<" in page
    assert (
        "ZEBRA"
        not in console.http.get("/knowledge", params={"q": OVERRIDE, "attributes": "plan=business"}).text
    )


def test_the_upgrade_closes_stored_pages_before_anything_is_read_again(start, tmp_path):
    old = start()
    for name, content in (("runbook.md", RUNBOOK), ("seats.md", FOR_BUSINESS), ("refunds.md", REFUNDS)):
        old.put(name, content)
    old.stop()
    _as_before_audiences(
        tmp_path / "home" / "frontdesk.db",
        {
            "runbook.md": f"---\nprivate: true\n---\n{RUNBOOK}".encode("utf-16"),
            "seats.md": f"---\naudience: plan=business\n---\n{FOR_BUSINESS}".encode(),
        },
    )

    alone = start(services=["api"])
    assert found(alone, f"{SEATS} {OVERRIDE}") == {"refunds.md"}
    alone.stop()
    front = start()
    eventually(lambda: "seats.md" in found(front, SEATS, attributes=BUSINESS))
    assert found(front, f"{SEATS} {OVERRIDE}") == {"refunds.md"}


def _as_before_audiences(path, contents):
    newer = path.rename(path.with_name("newer.db"))
    database = Database(f"sqlite:///{path}")
    with database.schema_lock() as connection:
        upgrade(connection, "0013")
    database.engine.dispose()
    with closing(sqlite3.connect(path)) as old, old:
        old.execute("ATTACH ? AS newer", [str(newer)])
        for table in ("index_state", "documents", "sections", "chunks"):
            columns = ", ".join(row[1] for row in old.execute(f"PRAGMA main.table_info({table})"))
            old.execute(f"INSERT INTO main.{table} ({columns}) SELECT {columns} FROM newer.{table}")
        old.executemany(
            "UPDATE main.documents SET content = ? WHERE name = ?",
            [(content, name) for name, content in contents.items()],
        )


def test_the_commands_take_audiences_and_attributes(front, tmp_path):
    def run(*arguments):
        return frontdesk(*arguments, url=front.url, home=tmp_path / "cli")

    (tmp_path / "seats.md").write_text(FOR_BUSINESS)
    assert "is not an audience" in run("ingest", tmp_path / "seats.md", "--audience", "business").stderr
    assert run("ingest", tmp_path / "seats.md", "--audience", "plan=business").returncode == 0
    assert (
        "50" not in run("ask", SEATS).stdout
        and "50" in run("ask", SEATS, "--attributes", "plan=business").stdout
    )
    questions = tmp_path / "questions.csv"
    questions.write_text(
        f"question,must_contain,documents,attributes,label\n{SEATS},50,seats.md,,\n{SEATS},,,plan=free,decline"
    )
    assert (
        run(
            "eval",
            questions,
            "--attributes",
            "plan=business",
            "--min",
            "correctness=1",
            "--min",
            "abstention=1",
        ).returncode
        == 0
    )
    questions.write_text(f"question,documents\n{SEATS},seets.md")
    assert "documents that do not exist: seets.md" in run("eval", questions).stderr


SUBJECTS = ["shipping", "warranty", "invoice", "backup", "export", "discount"]
VALUES = {"plan": ["free", "pro", "business"], "country": ["DE", "FR"]}


def _random_audience(chance):
    names = chance.sample(list(VALUES), chance.randint(1, 2))
    conditions = {
        name: chance.sample(VALUES[name], chance.randint(1, len(VALUES[name]) - 1)) for name in names
    }
    return None if chance.random() < 0.25 else conditions  # None is for staff


def _written(conditions):
    return (
        ";".join(f"{name}={','.join(values)}" for name, values in conditions.items())
        if conditions
        else "staff"
    )


def _reads_everything(request):
    """A model that searches, asks for every page by name, and then fails, so that lines are quoted."""
    last = request["messages"][-1]
    if last["role"] != "user" or "tools" not in request:
        return Say(status=400)
    query = last["content"].rpartition("\n")[2]
    pages = [f"{subject}-{n}.md" for subject in SUBJECTS if subject in query for n in range(2)]
    return Say(
        calls=[(SEARCH_KNOWLEDGE, {"query": query}), *((READ_PAGE, {"document": name}) for name in pages)]
    )


@pytest.mark.parametrize("strategy", ["guided", "tools"])
def test_no_marker_reaches_an_outsider(start, stores, model, strategy):
    chance, model.otherwise = random.Random(f"{strategy}{bool(stores)}"), _reads_everything
    front = start(
        **stores,
        **(
            {"model": "openai/scripted-70b", "model_api_base": f"{model.url}/v1"}
            if strategy == "tools"
            else {}
        ),
    )
    audiences, names, markers = (
        {},
        {},
        iter("zq" + "".join(chance.choices("bdfgklmnprtv", k=7)) for _ in range(99)),
    )
    for subject in SUBJECTS:
        links = []
        for n in range(2):
            marker, name = next(markers), f"{subject}-{n}.md"
            audiences[marker], names[marker] = _random_audience(chance), name
            links.append(link := f"https://help.example/{marker}")
            text, audience = (
                f"# The {subject} {marker}\n\nThe {subject} code is {marker}.\n",
                _written(audiences[marker]),
            )
            in_front_matter = chance.random() < 0.3
            front.put(
                name,
                f"---\naudience: {audience}\n---\n{text}" if in_front_matter else text,
                link=link,
                audience="everyone" if in_front_matter else audience,
            )
            if in_front_matter:
                del names[marker]
        front.put(
            f"{subject}.md",
            f"# About the {subject}\n\nAsk us about the {subject} code, or see [this]({links[0]}) and [that]({links[1]}#top).\n",
        )
        audiences[marker := next(markers)] = _random_audience(chance)
        correction = {
            "question": f"Who handles {subject} matters?",
            "answer": marker,
            "audience": _written(audiences[marker]),
        }
        front.call("POST", "/v1/corrections", json=correction)
    front.settle()

    told, cached = set(), 0
    for number in range(18):
        if number % 6 == 5:
            audiences[marker := chance.choice(sorted(names))] = _random_audience(chance)
            front.call(
                "PATCH", f"/v1/kb/documents/{names[marker]}", json={"audience": _written(audiences[marker])}
            )
        if number % 3 != 2:  # or they are like the one before, and may get their answers from the cache
            attributes = {
                name: chance.sample(values, chance.randint(0, 1)) for name, values in VALUES.items()
            }
        allowed = {
            marker
            for marker, own in audiences.items()
            if own and all(set(own[name]) & set(attributes[name]) for name in own)
        }
        credential, subject = (
            token(f"c{number}", attributes=attributes),
            SUBJECTS[number // 3],
        )
        misspelt = chance.choice(sorted(audiences))[:-1] + "a"
        model.requests.clear()
        first = front.ask_with(credential, f"What is the {subject} code?")
        replies = [
            first,
            *(
                front.ask_with(credential, text, conversation_id=first.conversation_id)
                for text in ("1", "Tell me more")
            ),
        ]
        replies += [
            front.ask_with(credential, text)
            for text in (f"Who handles {subject} matters?", f"{subject}?", f"what is {misspelt}")
        ]
        cached += sum(bool(each.cache) for each in replies)
        paths = [f"/v1/conversations/{first.conversation_id}?html=true", f"/v1/customers/c{number}/export"]
        seen = json.dumps(
            [
                [vars(each) for each in replies],
                [front.http.get(path, headers=bearer(credential)).text for path in paths],
                [front.call("GET", f"/v1/messages/{each.message_id}/trace") for each in replies],
                front.search(f"{subject} code {misspelt}", attributes=attributes, limit=50),
                model.requests,
            ]
        )
        shown = {marker for marker in audiences if marker in seen}
        assert shown <= allowed, (attributes, {each: audiences[each] for each in shown - allowed})
        told |= shown
    assert len(told) >= 3 and (cached or strategy == "tools")
