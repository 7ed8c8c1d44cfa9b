"""Mail for a brand or a team, the question after a ticket, and a sender's many threads."""

import re

import httpx

from tests.support.browser import Console
from tests.support.mail import compose

PERSON = "I want to talk to a person"


def test_the_address_picks_the_brand_and_its_team_is_told(post, relay, tmp_path):
    (tmp_path / "profile.toml").write_text('[brands.glow]\ntitle = "Glow"\nemail = "help@glow.example"')
    front = post.connect(profile=tmp_path / "profile.toml")
    front.put("glow.md", "# Warranty\n\nThe warranty lasts 2 years.", audience="brand=glow")
    front.call("PUT", "/v1/teams/glow", json={"email": "crew@team.example"})
    front.call("PUT", "/v1/routing", json={"rules": [{"team": "glow", "brand": "glow"}]})
    theirs = compose("How long is the warranty?")
    theirs.replace_header("To", "Glow <Help@Glow.example>")
    [answer], [other] = post.send(theirs), post.send(compose("How long is the warranty?"))
    assert (
        answer["From"] == "Glow <help@glow.example>" and "2 years" in answer.get_body(["plain"]).get_content()
    )
    assert "2 years" not in other.get_body(["plain"]).get_content()
    assert "alice@home.example: The customer asked for a person." in [
        each["Subject"]
        for each in post.send(compose(PERSON, after=answer))
        if each["To"] == "crew@team.example"
    ]
    assert post.send(answer) == []


def test_a_resolved_ticket_asks_by_mail_and_takes_a_click(post, relay):
    front = post.connect(public_url="https://help.example")
    post.send(compose(PERSON))
    [ticket] = front.tickets()
    assert (
        r"2*3*4 in C:\Users\_bob_\*.log"
        in post.as_operator(ticket, r"2*3*4 in C:\Users\_bob_\*.log").get_body(["html"]).get_content()
    )
    front.call("POST", f"/v1/tickets/{ticket['id']}/resolve")
    front.settle()
    link = re.findall(r"<https://help.example(\S+)>", relay[-1].get_body(["plain"]).get_content())[3]
    assert (
        'value="4" required checked' in httpx.get(front.url + link).text
        and front.tickets()[0]["satisfaction"] is None
    )
    assert "Thank you" in httpx.post(front.url + link, data={"score": 4, "comment": "Quick"}).text
    assert front.tickets()[0]["satisfaction"] == 4
    assert httpx.post(f"{front.url}/v1/satisfaction/{ticket['id']}", data={"score": 1}).status_code == 404


def test_a_sender_is_one_person_in_the_console(post):
    front = post.connect()
    post.send(
        compose("How long do refunds take?"),
        compose("Do you ship to Canada?"),
        compose(PERSON, "bob@home.example"),
    )
    console = Console.joined(front)
    [path] = re.findall(
        r'href="/console(/customers/[^"]+)"', console.http.get("/customers?q=ALICE@home.example").text
    )
    assert (
        console.http.get(path).text.count('class="gist"')
        == len(console.http.get(f"{path}/export").json()["customers"])
        == 2
    )
    console.post(f"{path}/erase")
    assert [each["customer_name"] for each in front.call("GET", "/v1/conversations")["conversations"]] == [
        "bob@home.example"
    ]
