from tests.support.browser import Console
from tests.support.model import call
from tests.support.running import REFUNDS
from tests.support.shop import CompanyApi

PROFILE = """
tone = "formal"
guidance = "Never promise a date."
[replies]
greeting = "Good day."
[always_to_a_person]
injury = ["I got an electric shock from it"]
"""


def steer(front, **changes):
    return front.call("PATCH", "/v1/steering", json=changes)


def test_a_change_reaches_another_replica_and_retires_its_cached_answers(
    with_model, model, shared_stores, start
):
    one = with_model(**shared_stores)
    other = start(services=["api"], **shared_stores)
    model.will(*[call("search_knowledge_base", query="refund time"), REFUNDS.split("\n")[2]] * 2)
    assert [one.ask("How long do refunds take?").cache for _ in range(2)] == [None, "exact"]

    steer(other, tone="cheerful", guidance="Never discuss competitors.", replies={"thanks": "Any time!"})
    assert one.ask("How long do refunds take?").cache is None
    before, after = (request["messages"][0]["content"] for request in model.requests[::2])
    assert "Be cheerful." in after and after.endswith("Never discuss competitors.")
    assert "competitors" not in before
    assert one.ask("Thanks!").text == "Any time!"

    steer(other, always_to_a_person={"money back": ["How long do refunds take?"]})
    assert one.ask("How long do refunds take?").outcome == "escalated"


def test_a_reply_that_is_sent_outside_a_turn_is_steered_too(start, cleanup, tmp_path):
    front = start(profile=cleanup.enter_context(CompanyApi()).write_profile(tmp_path))
    steer(front, replies={"action_rejected": "We had to say no."})
    waiting = front.ask("Yes", after=front.ask("Close my account"))
    [action] = front.call("GET", "/v1/actions")["actions"]
    Console.joined(front).post(f"/actions/{action['id']}/reject")
    assert front.transcript(waiting)[-1] == ("operator", "We had to say no.")


def test_the_console_wins_over_the_file_until_it_is_undone(start, tmp_path):
    (tmp_path / "profile.toml").write_text(PROFILE)
    front = start(profile=tmp_path / "profile.toml")
    admin, before = Console.joined(front), front.call("GET", "/v1/steering")
    assert before["guidance"] == {"value": "Never promise a date.", "source": "profile"}
    assert [before["replies"][name]["source"] for name in ("greeting", "thanks")] == ["profile", "default"]

    admin.post("/agent/replies", name="greeting", value="Hi <b>you</b>!")
    page = admin.post("/agent/topics", name="injury", off="true").text
    assert "Switched off" in page and "<b>you" not in page
    assert front.ask("Hello").text == "Hi <b>you</b>!"
    assert front.ask("I got an electric shock from it").outcome != "escalated"
    assert "root,set replies.greeting" in admin.http.get("/team/audit.csv").text

    admin.post("/agent/replies", name="greeting", reset="true")
    admin.post("/agent/topics", name="injury", reset="true")
    assert front.ask("Hello").text == "Good day."
    assert front.ask("I got an electric shock from it").outcome == "escalated"

    refused = [
        {"tone": " "},
        {"guidance": "a" * 1001},
        {"company": "Another"},
        {"tone": "calm", "replies": {"unheard_of": "Hi"}},
        {"replies": {"away": "Back at {time}."}},
        {"always_to_a_person": {"law": ["\0"]}},
    ]
    assert {front.http.patch("/v1/steering", json=each).status_code for each in refused} == {400}
    many = {"always_to_a_person": {f"topic {n}": ["An example"] for n in range(31)}}
    assert front.http.patch("/v1/steering", json=many).status_code == 413
    assert admin.post("/agent/topics", name="law", value=" ").status_code == 400
    assert front.call("GET", "/v1/steering") == before
