"""What a customer's token can read of their conversations, from another replica than the team's."""

from tests.support.running import REFUNDS, bearer, token


def test_a_customer_gets_the_teams_replies_and_nothing_that_it_keeps_to_itself(start, shared_stores):
    team, other = start(**shared_stores), start(services=["api"], **shared_stores)
    team.put("refunds.md", REFUNDS)
    first = team.ask("My lamp flickers. I want to talk to a person")
    conversation, customer = f"/v1/conversations/{first.conversation_id}", "/v1/customers/alice"
    ticket = f"/v1/tickets/{team.tickets()[0]['id']}"

    def as_alice(method, path, **request):
        return other.call(method, path, headers=bearer(token("alice")), **request)

    def listed():
        conversations = as_alice("GET", f"{customer}/conversations/recent")["conversations"]
        return [(each["preview"], each["ticket"], each["unread"]) for each in conversations]

    team.call("POST", f"{ticket}/notes", json={"text": "A chancer, I think."})
    position = team.call("POST", f"{ticket}/replies", json={"text": "A **new** lamp is coming."})["position"]
    assert listed() == [("A new lamp is coming.", "claimed", 1)]
    assert as_alice("PUT", f"{conversation}/read", json={"position": 999}) == {"position": position}
    assert listed() == [("A new lamp is coming.", "claimed", 0)]

    team.ask("Thank you", after=first)
    team.call("POST", f"{ticket}/resolve", json={"resolution": "A chancer, so no more goodwill."})
    ended = as_alice("GET", conversation)
    assert (ended["answering"], ended["messages"][-1]["left_to_people"]) == (False, True)

    later = team.ask("What do you remember about me?")
    team.tell("My lamp works now, it no longer flickers")
    team.settle()
    assert "chancer" not in later.text + str(team.call("GET", f"/v1/messages/{later.message_id}/trace"))
    parts = ("conversations/recent", "memories", "memories?q=goodwill", "memories/history", "export")
    paths = [f"{conversation}?html=true", *(f"{customer}/{part}" for part in parts)]
    assert [path for path in paths if "chancer" in str(as_alice("GET", path))] == []
    assert "chancer" in str(team.call("GET", f"{customer}/memories/history"))
