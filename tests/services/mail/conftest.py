from itertools import count

import pytest

from services.channels.mail.polling import READ_MAILBOX
from stores.jobs import enqueue
from tests.support.mail import DESK, PASSWORD_IN_A_URL, Authority, Dovecot, Relay
from tests.support.running import REFUNDS, eventually

SHIPPING = "# Shipping\n\nWe ship to Canada and Mexico. Shipping abroad costs $15.\n"
users = count()


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="session")
def dovecot(authority):
    with Dovecot(authority) as server:
        yield server


@pytest.fixture
def relay(authority, cleanup):
    return cleanup.enter_context(Relay(authority))


@pytest.fixture
def post(authority, dovecot, relay, start, cleanup):
    """An empty mailbox, and a Frontdesk that reads it when told to."""
    user = f"user{next(users)}"

    class Post:
        imap = cleanup.enter_context(dovecot.client(user))
        imap.create_folder("Support")
        settings = {  # noqa: RUF012
            "imap_url": f"imap://{user}:{PASSWORD_IN_A_URL}@127.0.0.1:{dovecot.port}/Support",
            "smtp_url": f"smtp://{user}:{PASSWORD_IN_A_URL}@127.0.0.1:{relay.port}",
            "email_from": DESK,
            "mail_ca_file": authority.file,
            "imap_poll_seconds": 3600,
        }

        def connect(self, **settings):
            self.front = start(**self.settings | settings)
            self.front.put("refunds.md", REFUNDS)
            published = {"wait": True, "link": "https://shop.example/shipping"}
            self.front.call("PUT", "/v1/kb/documents/shipping.md", params=published, content=SHIPPING)
            self.read()
            return self.front

        def drop(self, mail, **options):
            self.imap.append("Support", mail if isinstance(mail, bytes) else mail.as_bytes(), **options)

        def read(self, settle=True):
            desk = self.front.desk
            with desk.database.no_customer() as session:
                job_id = enqueue(session, READ_MAILBOX, READ_MAILBOX)
            eventually(lambda: not desk.jobs.get(job_id))
            if settle:
                self.front.settle()

        def send(self, *mails):
            """Returns the mails that Frontdesk sent because of these."""
            before = len(relay)
            for mail in mails:
                self.drop(mail)
            self.read()
            return relay[before:]

        def as_operator(self, ticket, text):
            self.front.call("POST", f"/v1/tickets/{ticket['id']}/replies", json={"text": text})
            self.front.settle()
            return relay[-1]

        def said(self, ticket):
            return [
                each["content"]
                for each in self.front.call("GET", f"/v1/tickets/{ticket['id']}")["transcript"]
            ]

    return Post()
