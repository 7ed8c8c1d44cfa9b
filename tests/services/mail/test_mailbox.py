"""Signing in, and reading each mail once."""

import socket
from datetime import timedelta
from urllib.parse import parse_qs

import pytest
from aiosmtpd.controller import Controller
from imapclient import ANSWERED, IMAPClient
from imapclient.exceptions import IMAPClientError

from services.channels.mail.checks import check_mail
from services.channels.mail.connection import Connection
from services.channels.mail.polling import Mailbox
from services.channels.mail.sign_in import SignIn
from services.settings import Settings, load_settings
from stores.errors import SetupError, Unavailable
from stores.tables import now
from tests.support.http import StandIn, free_port
from tests.support.mail import PASSWORD, PASSWORD_IN_A_URL, Dovecot, compose
from tests.support.running import eventually

REFUND = "How long do refunds take?"


def without_an_id(text):
    mail = compose(text)
    del mail["Message-ID"]
    return mail


def test_each_mail_is_answered_once_and_no_old_one_is(post, relay, monkeypatch):
    post.drop(compose(REFUND, "old@home.example"))
    front = post.connect()
    post.drop(compose(REFUND, "archived@home.example"), msg_time=now() - timedelta(days=30))
    post.drop(compose(REFUND, "answered@home.example"), flags=[ANSWERED])
    twice = compose(REFUND)
    assert len(post.send(twice, twice, without_an_id(REFUND), without_an_id("Do you ship to Canada?"))) == 3

    def fail_once(*_):
        monkeypatch.undo()
        raise Unavailable("The connection broke.")

    monkeypatch.setattr("services.channels.mail.imap.Folder.mark_as_answered", fail_once)
    interrupted = compose(REFUND, "bob@home.example")
    interrupted.add_attachment(b"\x89PNG", "image", "png", filename="lamp.png")
    assert len(post.send(interrupted)) == 1
    [held] = front.call("GET", "/v1/senders/bob@home.example/export")["customers"]
    assert (len(held["attachments"]), len(held["messages"])) == (1, 2)

    front.call("DELETE", "/v1/senders/alice@home.example?wait=true")
    front.stop()
    validity = post.imap.select_folder("Support")[b"UIDVALIDITY"]
    mails = [each[b"BODY[]"] for each in post.imap.fetch(post.imap.search(), ["BODY[]"]).values()]
    post.imap.close_folder()
    post.imap.delete_folder("Support")
    post.imap.create_folder("Support")
    assert post.imap.folder_status("Support")[b"UIDVALIDITY"] != validity
    for mail in (compose(REFUND, "new@home.example"), *reversed(mails)):
        post.drop(mail)
    monkeypatch.setattr("services.channels.mail.polling.READING_SECONDS", 0)  # a job for each step
    post.connect()
    assert [each.recipients[0] for each in relay[4:]] == ["new@home.example"]


def test_new_mail_does_not_wait_until_the_old_has_been_listed(post, start, monkeypatch):
    monkeypatch.setattr("services.channels.mail.polling.READING_SECONDS", 0)
    monkeypatch.setattr("services.channels.mail.imap.BATCH", 1)
    front = start(**post.settings, services=["api"])
    mailbox = Mailbox(front.desk, SignIn(front.desk.settings))
    for _ in range(3):
        post.drop(compose(REFUND, "old@home.example"))
    mailbox.read()
    post.drop(compose(REFUND))
    mailbox.read()
    assert len(front.call("GET", "/v1/senders/alice@home.example/export")["customers"]) == 1


def test_two_replicas_share_one_mailbox(post, start, shared_stores, relay):
    first = post.connect(**shared_stores)
    polling = post.settings | shared_stores | {"imap_poll_seconds": 0.3, "services": ["worker"]}
    replicas = [start(**polling) for _ in range(2)]
    senders = [f"customer{number}@home.example" for number in range(6)]
    for sender in senders:
        post.drop(compose(REFUND, sender))
    eventually(lambda: len(relay) >= len(senders))
    for replica in replicas:
        replica.stop()
    first.settle()
    assert sorted(each.recipients[0] for each in relay) == senders


class Provider(StandIn):
    token = PASSWORD

    def handle(self, exchange):
        self.form = {name: value for name, [value] in parse_qs(exchange.body.decode()).items()}
        if self.form["client_secret"] != "secret":
            return exchange.answer({"error": "invalid_client"}, 401)
        return exchange.answer({"token_type": "Bearer", "expires_in": 3599, "access_token": self.token})


def test_the_doctor_signs_in_and_names_what_is_wrong(post, authority, dovecot, cleanup):
    def found(**changes):
        return {
            name: f"{status}: {text}"
            for name, status, text in check_mail(Settings(**post.settings | changes))
        }

    def all_say(words, **changes):
        assert [words in each for each in found(**changes).values()] == [True, True], found(**changes)

    def with_password(password):
        return {
            name: post.settings[name].replace(f":{PASSWORD_IN_A_URL}", password)
            for name in ("imap_url", "smtp_url")
        }

    all_say("ok: ", imap_url=f"imaps://a%40shop.example:{PASSWORD_IN_A_URL}@127.0.0.1:{dovecot.tls_port}")
    all_say("set FRONTDESK_MAIL_CA_FILE", mail_ca_file=None)
    all_say("refused the sign-in", **with_password(":wrong"))
    assert "no folder Supportive" in found(imap_url=post.settings["imap_url"] + "ive")["mailbox"]
    plain = Controller(object(), "127.0.0.1", free_port(), ready_timeout=60)
    plain.start()
    cleanup.callback(plain.stop)
    assert "offers no STARTTLS" in found(smtp_url=f"smtp://desk:secret@127.0.0.1:{plain.port}")["smtp"]
    with Dovecot(authority, tls="no") as plain:
        assert "offers no STARTTLS" in found(imap_url=f"imap://desk:secret@127.0.0.1:{plain.port}")["mailbox"]

    provider = cleanup.enter_context(Provider())
    oauth = with_password("") | {"mail_oauth_url": provider.url, "mail_oauth_client_id": "desk"}
    all_say("gave no token (HTTP 401)", **oauth, mail_oauth_client_secret="wrong")
    oauth["mail_oauth_client_secret"] = "secret"
    all_say("ok: ", **oauth, mail_oauth_scope="https://outlook.office365.com/.default")
    assert (provider.form["grant_type"], provider.form["scope"][-8:]) == ("client_credentials", ".default")
    all_say("ok: ", **oauth, mail_oauth_refresh_token="lasting")
    assert (provider.form["grant_type"], provider.form["refresh_token"]) == ("refresh_token", "lasting")
    provider.token = "revoked"
    all_say("refused the sign-in", **oauth)


@pytest.mark.parametrize("password", ["hun/ter2", "25/ter2", "hun#ter2", "hun?ter2", "hun[ter2"])
def test_a_password_that_breaks_the_address_is_named_and_not_shown(password, monkeypatch):
    monkeypatch.setenv("FRONTDESK_SMTP_URL", f"smtp://desk:{password}@127.0.0.1:587")
    with pytest.raises(SetupError, match=r"FRONTDESK_SMTP_URL.*write / as %2F") as raised:
        load_settings()
    assert "ter2" not in str(raised.value)


def test_one_connection_is_kept_and_hears_of_new_mail(post, relay, monkeypatch):
    logins, login = [], IMAPClient.login
    monkeypatch.setattr(
        IMAPClient, "login", lambda client, *given: logins.append(client) or login(client, *given)
    )
    post.connect()  # it would not look again for an hour
    for count in (1, 2):
        post.drop(compose(REFUND))
        eventually(lambda: len(relay) == count)  # noqa: B023
    [kept] = logins
    kept.socket().shutdown(socket.SHUT_RDWR)  # as when a token runs out
    assert len(post.send(compose(REFUND))) == 1 and len(logins) == 2


@pytest.mark.parametrize(
    ("words", "seconds"),
    [
        ("User is authenticated but not connected.", 30),
        ("Request is throttled. Suggested Backoff Time: 299961 milliseconds", 300),
    ],
)
def test_a_throttle_is_named_and_waited_out(post, monkeypatch, words, seconds):
    asked = []

    def refuse(client, name):
        asked.append(name)
        raise IMAPClientError(f"SELECT command error: BAD [b'{words}']")

    monkeypatch.setattr(IMAPClient, "select_folder", refuse)
    connection = Connection(SignIn(Settings(**post.settings)))
    for _ in range(2):
        with (
            pytest.raises(Unavailable, match=f"throttling Frontdesk, which waits {seconds} seconds"),
            connection.folder(),
        ):
            pass
    assert asked == ["Support"]
