"""Handing a mail to the SMTP server."""

import smtplib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage
from socket import socket
from typing import cast

from services.channels.mail.sign_in import TIMEOUT_SECONDS, SignIn, failure, without_tls
from services.channels.servers import MailServer, mail_server
from stores.errors import InvalidInput, SetupError, Unavailable

REFUSED_FOR_GOOD = 500  # a lower code asks us to try again
SCANNING_SECONDS = 300  # a server may scan a mail before it says yes, and to give up then would send it twice


def send(sign_in: SignIn, mail: EmailMessage) -> None:
    with connected(sign_in) as smtp:
        cast(socket, smtp.sock).settimeout(SCANNING_SECONDS)
        try:
            # send_message() would turn a line that starts with "From" into ">From".
            smtp.sendmail(str(sign_in.settings.email_from), [mail["To"]], mail.as_bytes())
        except smtplib.SMTPRecipientsRefused as error:
            [(code, _)] = error.recipients.values()
            kind = InvalidInput if code >= REFUSED_FOR_GOOD else Unavailable
            raise kind(f"The SMTP server refused the recipient ({code}).") from error


@contextmanager
def connected(sign_in: SignIn) -> Iterator[smtplib.SMTP]:
    server = mail_server(str(sign_in.settings.smtp_url))
    try:
        with closing(
            smtplib.SMTP_SSL(server.host, server.port, timeout=TIMEOUT_SECONDS, context=sign_in.tls)
            if server.starts_encrypted
            else smtplib.SMTP(server.host, server.port, timeout=TIMEOUT_SECONDS)
        ) as smtp:
            smtp.ehlo()
            if not server.starts_encrypted and smtp.has_extn("starttls"):
                smtp.starttls(context=sign_in.tls)
                smtp.ehlo()
            elif not server.starts_encrypted and server.user:
                raise without_tls("SMTP")
            if server.user:
                _log_in(smtp, server, sign_in)
            yield smtp
            with suppress(OSError):  # the mail has been taken, and must not be sent again
                smtp.quit()
    except OSError as error:
        raise failure("SMTP", error) from error


def _log_in(smtp: smtplib.SMTP, server: MailServer, sign_in: SignIn) -> None:
    try:
        if token := sign_in.token_for(server):
            # A challenge here is an error report, which must be answered with an empty line.
            proof = f"user={server.user}\1auth=Bearer {token}\1\1"
            smtp.auth("XOAUTH2", lambda challenge=None: "" if challenge else proof)
        else:
            smtp.login(server.user, server.password)
    except smtplib.SMTPAuthenticationError as error:
        raise sign_in.refusal("SMTP") from error
    except UnicodeEncodeError:
        raise SetupError("The user and the password in FRONTDESK_SMTP_URL must be ASCII.") from None
