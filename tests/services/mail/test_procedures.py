"""A procedure by e-mail, where options are numbered and the sender is unproven."""

from tests.support.mail import compose
from tests.support.shop import CompanyApi

PROFILE = """
[[lookups]]
name = "models"
description = "The lamps that we make."
url = "URL/models"
tell = ["name"]
for_visitors = true

[[lookups]]
name = "warranty"
description = "This customer's warranty."
url = "URL/warranty"
tell = "*"

[[procedures]]
name = "repair"
description = "Have a lamp repaired."
examples = ["I want my lamp repaired", "Please repair my lamp"]
steps = [
  { lookup = "models", into = "models" },
  { ask = "Which model is it?", into = "model", choose_from = "models", label = "{name}" },
  { say = "The {model.name} can be repaired." },
  { lookup = "warranty", into = "warranty" },
]
"""


def test_a_row_is_chosen_by_its_number_and_nothing_personal_is_looked_up(post, tmp_path, cleanup):
    api = cleanup.enter_context(CompanyApi())
    api.reply = [{"name": "Arc"}, {"name": "Dot"}], 200
    (tmp_path / "profile.toml").write_text(PROFILE.replace("URL", api.url))
    front = post.connect(profile=tmp_path / "profile.toml")
    [asked] = post.send(compose("I want my lamp repaired"))
    assert "1. Arc\n2. Dot" in asked.text
    [told] = post.send(compose("2\n\nSent from my phone", after=asked))
    assert "The Dot can be repaired." in told.text
    assert "Which model is it? Dot" in front.tickets()[0]["summary"]
    [request] = api.requests
    assert request.path == "/models" and request.headers["X-Frontdesk-Customer"].startswith("visitor-")
