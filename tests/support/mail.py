"""Real mail servers on loopback: Dovecot for IMAP and aiosmtpd for SMTP, with a private certificate."""

import grp
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import tempfile
from base64 import b64decode
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import make_msgid
from pathlib import Path

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from imapclient import IMAPClient

from tests.support.http import free_port
from tests.support.running import eventually

DOVECOT = Path("/usr/sbin/dovecot")
DESK = "support@shop.example"
PASSWORD, PASSWORD_IN_A_URL = "p/ss@word", "p%2Fss%40word"  # also the OAuth2 token that both servers accept
CONFIGURATION = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
listen = 127.0.0.1
protocols = imap
default_internal_user = {user}
default_login_user = {user}
default_internal_group = {group}
first_valid_uid = 1
ssl = {tls}
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:~/mail
mail_fsync = never
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={home}/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Authority:
    def __init__(self, folder):
        authority = trustme.CA()
        self.file, self.certificate = folder / "ca.pem", authority.issue_cert("127.0.0.1")
        authority.cert_pem.write_to_path(self.file)
        self.server_context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.certificate.configure_cert(self.server_context)
        self.client_context = ssl.create_default_context(cafile=self.file)


class Dovecot:
    """Any user exists, with PASSWORD."""

    def __init__(self, authority, tls="required"):
        self.port, self.tls_port = free_port(), free_port()
        self._authority, self._tls = authority, tls

    def __enter__(self):
        if not DOVECOT.exists() or not subprocess.check_output([DOVECOT, "--version"]).startswith(b"2.3"):
            pytest.skip("the mailbox's tests need Dovecot 2.3: apt-get install dovecot-imapd")
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self._home = home = Path(tempfile.mkdtemp(prefix="dovecot"))  # pytest's folders are closed to others
        names = {"user": user.pw_name, "group": grp.getgrgid(user.pw_gid).gr_name, "password": PASSWORD}
        (home / "conf").write_text(
            CONFIGURATION.format(home=home, port=self.port, tls_port=self.tls_port, tls=self._tls, **names)
        )
        self._authority.certificate.private_key_and_cert_chain_pem.write_to_path(home / "server.pem")
        os.chown(home, user.pw_uid, user.pw_gid)
        self._process = subprocess.Popen(
            [DOVECOT, "-F", "-c", home / "conf"], user=user.pw_uid, group=user.pw_gid, cwd=home
        )
        eventually(self._listens)
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._home, ignore_errors=True)

    def _listens(self):
        assert self._process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @contextmanager
    def client(self, user):
        with IMAPClient("127.0.0.1", self.tls_port, ssl_context=self._authority.client_context) as client:
            client.login(user, PASSWORD)
            yield client


class Relay(list):
    """The mails that an SMTP server took. It offers no 8BITMIME, and refuses eight-bit text."""

    def __init__(self, authority):
        self.port, self.refusals, self.is_busy = free_port(), {}, False
        self._controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            ready_timeout=60,
            decode_data=True,
            enable_SMTPUTF8=False,
            tls_context=authority.server_context,
            auth_required=True,
            authenticator=lambda *given: AuthResult(
                success=given[-1].password == PASSWORD.encode(), handled=False
            ),
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()

    async def auth_XOAUTH2(self, server, arguments):
        return AuthResult(
            success=f"auth=Bearer {PASSWORD}\1" in b64decode(arguments[1]).decode(), handled=False
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.is_busy:
            return "451 Try again later"
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        mail = message_from_bytes(envelope.original_content, policy=policy.default)
        mail.recipients, mail.raw = envelope.rcpt_tos, envelope.original_content
        mail.text = mail.get_body(("plain",)).get_content().replace("\r\n", "\n")
        self.append(mail)
        return "250 OK"


def compose(text, sender="Alice <alice@home.example>", subject="Question", after=None, **headers):
    """`after` is the mail that this one replies to. `List_Id` stands for List-Id."""
    mail = EmailMessage(policy.SMTP.clone(refold_source="none"))
    for name, value in headers.items():
        mail.set_raw(name.replace("_", "-"), value)
    mail["From"], mail["To"], mail["Subject"] = sender, DESK, after["Subject"] if after else subject
    if "Message-ID" not in mail:
        mail["Message-ID"] = make_msgid(domain="home.example")
    if after:
        mail.set_raw("In-Reply-To", str(after["Message-ID"]))
        mail.set_raw("References", f"{after['References'] or ''} {after['Message-ID']}".strip())
    mail.set_content(text)
    return mail
