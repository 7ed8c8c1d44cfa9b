"""Traffic with effects outside Frontdesk: mails that it answers, and actions that it sends to a company's API."""

from collections import Counter
from contextlib import ExitStack, contextmanager
from functools import partial

from benchmarks.traffic import Customer
from tests.support.mail import DESK, PASSWORD_IN_A_URL, Authority, Dovecot, Relay, compose
from tests.support.running import eventually
from tests.support.shop import CompanyApi

MAIL_SECONDS = 2  # between mails


class Buyer(Customer):
    """Confirms one action after another."""

    def __init__(self, shop, *given):
        super().__init__(*given)
        self.shop, self.yeses = shop, []

    def step(self, tag):
        self.say("Yes", f"{tag} yes", self.say("Resend my invoice", f"{tag} asked"))
        self.yeses.append(f"{tag} yes")

    def acknowledged(self):
        return super().acknowledged() + Counter(actions=len(self.yeses))

    def audit(self, client):
        """Each yes is recorded once. If the result is unknown, the request may have arrived or not."""
        records = client.call("GET", f"/v1/customers/{self.name}/export")["actions"]
        sent = Counter(request.headers["Idempotency-Key"] for request in self.shop.requests)
        allowed = {"done": [1], "failed": [0], "unknown": [0, 1]}
        wrong = [
            f"an action is {row['status']}, and was sent {sent[row['id']]} times"
            for row in records
            if sent[row["id"]] not in allowed.get(row["status"], [])
        ]
        wrong += [f"{key} was sent with no record" for key in sent.keys() - {row["id"] for row in records}]
        if len(records) != len(self.yeses):
            wrong.append(f"{len(self.yeses)} yeses made {len(records)} actions")
        return wrong + super().audit(client)


class Correspondent(Customer):
    """Writes from a new address each time, so as to stay under the daily cap."""

    def __init__(self, imap, relay, *given):
        super().__init__(*given)
        self.imap, self.relay, self.addresses = imap, relay, []

    def run(self):
        # The old mail stops being recent once Frontdesk has opened the folder. Until then, ours would be old too.
        eventually(lambda: self.imap.folder_status("INBOX", ["RECENT"])[b"RECENT"] == 0)
        super().run()

    def step(self, tag):
        address = f"ann{len(self.addresses)}@home.example"
        self.imap.append("INBOX", compose("How long do refunds take?", address).as_bytes())
        self.addresses.append(address)
        self.done.wait(MAIL_SECONDS)

    def acknowledged(self):
        repeats = len(self.relay) - len({mail["Message-ID"] for mail in self.relay})
        return Counter({"mails": len(self.addresses), "answers repeated under the same Message-ID": repeats})

    def audit(self, client):
        answers = Counter(address for address, _ in {(mail["To"], mail["Message-ID"]) for mail in self.relay})
        wrong = []
        for address in self.addresses:
            held = client.call("GET", f"/v1/senders/{address}/export")["customers"]
            stored = sum(row["role"] == "user" for customer in held for row in customer["messages"])
            if (stored, answers[address]) != (1, 1):
                wrong.append(f"{address}'s mail is stored {stored} times, and has {answers[address]} answers")
        return wrong


@contextmanager
def errands(folder):
    """The settings that connect a mailbox and a company's API, and the kinds of customer who use them."""
    with ExitStack() as stack:
        authority, shop = Authority(folder), stack.enter_context(CompanyApi())
        dovecot, relay = stack.enter_context(Dovecot(authority)), stack.enter_context(Relay(authority))
        imap = stack.enter_context(dovecot.client("desk"))
        imap.append("INBOX", compose("This was here before.").as_bytes())
        settings = {
            "profile": shop.write_profile(folder),
            "imap_url": f"imaps://desk:{PASSWORD_IN_A_URL}@127.0.0.1:{dovecot.tls_port}",
            "smtp_url": f"smtp://desk:{PASSWORD_IN_A_URL}@127.0.0.1:{relay.port}",
            "email_from": DESK,
            "mail_ca_file": authority.file,
            "imap_poll_seconds": 1,
        }
        yield settings, [partial(Buyer, shop), partial(Correspondent, imap, relay)]
