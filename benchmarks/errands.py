"""Traffic with effects outside Frontdesk: actions that it sends to a company's API, and mails that it answers."""

import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial
from types import SimpleNamespace

from benchmarks.traffic import PATIENCE_SECONDS, Customer
from tests.support.mail import DESK, PASSWORD_IN_A_URL, Authority, Dovecot, Relay, compose
from tests.support.running import eventually
from tests.support.shop import CompanyApi

CALL_SECONDS, MAIL_SECONDS = 1, 2
PROFILE = """
[[actions]]
name = "resend_invoice"
description = "Send the last invoice again."
examples = ["Resend my invoice", "Please send my invoice again"]
url = "{url}/invoices"
confirm = "Shall I send your last invoice again?"
"""
# For each status: what the customer is told, and how often the request may have arrived.
RESULTS = {
    "done": ("That's done.", [1]),
    "failed": ("nothing has changed", [0]),
    "unknown": ("I don't know whether", [0, 1]),
}


class SlowShop(CompanyApi):
    """It takes its time, so that faults come in the middle of a call."""

    def handle(self, exchange):
        time.sleep(CALL_SECONDS)
        super().handle(exchange)


class Buyer(Customer):
    """Confirms one action after another."""

    def __init__(self, shop, *given):
        super().__init__(*given)
        self.shop, self.yeses = shop, {}

    def step(self, tag):
        conversation = self.say("Resend my invoice", f"{tag} asked")["conversation_id"]
        self.say("Yes", f"{tag} yes", conversation)
        self.yeses[conversation] = self.messages[f"{tag} yes"]

    def acknowledged(self):
        return super().acknowledged() + Counter(actions=len(self.yeses))

    def audit(self, client):
        """Each yes has one record, which agrees with what the shop got and with what the customer was told."""
        records = client.call("GET", f"/v1/customers/{self.name}/export")["actions"]
        sent, wrong = Counter(request.headers["Idempotency-Key"] for request in self.shop.requests), []
        if sorted(row["conversation_id"] for row in records) != sorted(self.yeses):
            wrong.append(f"{len(self.yeses)} yeses made {len(records)} actions")
        for row in records:
            words, allowed = RESULTS.get(row["status"], ("", []))
            times, told = sent.pop(row["id"], 0), self.yeses.get(row["conversation_id"], "")
            if times not in allowed or words not in told:
                wrong.append(f"an action is {row['status']}, was sent {times} times, and told as {told!r}")
        return wrong + [f"{key} was sent with no record" for key in sent] + super().audit(client)


class Correspondent(Customer):
    """Writes from a new address each time, so as to stay under the daily cap."""

    def __init__(self, imap, relay, *given):
        super().__init__(*given)
        self.imap, self.relay, self.addresses = imap, relay, []

    def step(self, tag):
        if not self.addresses:  # mail counts as old until Frontdesk has first opened the folder
            eventually(lambda: not self.imap.folder_status("INBOX", ["RECENT"])[b"RECENT"], PATIENCE_SECONDS)
        address = f"ann{len(self.addresses)}@home.example"
        text = self.random.choice(["How long do refunds take?", "I want to talk to a person"])
        self.imap.append("INBOX", compose(text, address).as_bytes())
        self.addresses.append(address)
        self.done.wait(MAIL_SECONDS)

    def acknowledged(self):
        """A fault just after the SMTP server took an answer makes it go again, under the same Message-ID."""
        copies = len(self.relay) - len({mail["Message-ID"] for mail in self.relay})
        return Counter({"mails": len(self.addresses), "answers sent again": copies})

    def audit(self, client):
        """Each mail is stored once and has one answer, and nobody else gets any."""
        answers = Counter(address for address, _ in {(mail["To"], mail["Message-ID"]) for mail in self.relay})
        wrong = []
        for address in self.addresses:
            held = client.call("GET", f"/v1/senders/{address}/export")["customers"]
            stored = sum(row["role"] == "user" for customer in held for row in customer["messages"])
            if (stored, answered := answers.pop(address, 0)) != (1, 1):
                wrong.append(f"{address}'s mail is stored {stored} times, and has {answered} answers")
        return wrong + [f"{address} was answered unasked" for address in answers]


@contextmanager
def outside_world(folder):
    """A company's API and a mailbox, the settings that connect them, and the kinds of customer who use them."""
    with ExitStack() as stack:
        authority, shop = Authority(folder), stack.enter_context(SlowShop())
        dovecot, relay = stack.enter_context(Dovecot(authority)), stack.enter_context(Relay(authority))
        imap = stack.enter_context(dovecot.client("desk"))
        imap.append("INBOX", compose("This was here before.").as_bytes())
        (profile := folder / "profile.toml").write_text(PROFILE.format(url=shop.url))
        settings = {
            "profile": profile,
            "imap_url": f"imaps://desk:{PASSWORD_IN_A_URL}@127.0.0.1:{dovecot.tls_port}",
            "smtp_url": f"smtp://desk:{PASSWORD_IN_A_URL}@127.0.0.1:{relay.port}",
            "email_from": DESK,
            "mail_ca_file": authority.file,
            "imap_poll_seconds": 1,
        }
        kinds = [partial(Buyer, shop), partial(Correspondent, imap, relay)]
        yield SimpleNamespace(shop=shop, relay=relay, settings=settings, kinds=kinds)
