"""Named, revocable accounts, their sessions and their one-time links."""

import hashlib
import hmac
import secrets
from datetime import timedelta
from typing import Literal

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from agent.handoff.ownership import return_to_queue
from services.access.tokens import Unauthorized
from stores.errors import Conflict, InvalidInput, NotFound
from stores.sql import Database
from stores.tables import Credential, Operator, SharedValue, now

Role = Literal["admin", "agent"]
SESSION, INVITATION = "session", "invitation"
LIFETIMES = {SESSION: timedelta(hours=12), INVITATION: timedelta(days=3)}
SHORTEST_PASSWORD = 12
SPENT_LINK = "This link has been used or has expired. Ask an admin for a new one."


class Operators:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Operator]:
        with self._database.no_customer() as session:
            return list(session.scalars(select(Operator).order_by(Operator.revoked, Operator.name)))

    def invite_first_admin(self) -> str | None:
        with self._database.no_customer() as session:
            return None if _has_admin(session) else _issue(session, INVITATION, None)

    def invite(
        self, name: str, role: Role | None = None, *, role_if_new: Role = "agent"
    ) -> tuple[Operator, str]:
        """An existing account loses its sessions and its password, and keeps its role unless one is given."""
        with self._database.no_customer() as session:
            operator = _account(session, name)
            is_new = operator not in session or operator.revoked
            operator.role = role or (role_if_new if is_new else operator.role)
            operator.revoked, operator.password, operator.subject = False, None, None
            session.add(operator)
            session.flush()
            session.execute(delete(Credential).where(Credential.operator_id == operator.id))
            return operator, _issue(session, INVITATION, operator.id)

    def set_role(self, name: str, role: Role, by: Operator) -> None:
        with self._database.no_customer() as session:
            operator = _account(session, name)
            if operator not in session:
                raise NotFound("No such account.")
            if operator.id == by.id:
                raise Conflict("Another admin must change your own role.")
            operator.role = role

    def invited(self, secret: str) -> str:
        """The name that the link is for; none yet for the first admin."""
        with self._database.no_customer() as session:
            link = session.scalar(select(Credential).where(*_valid(INVITATION, secret)))
            if link is None or (link.operator_id is None and _has_admin(session)):
                raise NotFound(SPENT_LINK)
            return session.get_one(Operator, link.operator_id).name if link.operator_id else ""

    def accept(self, secret: str, name: str, password: str) -> str:
        """Spend the link, set the password, and return a session."""
        if len(password) < SHORTEST_PASSWORD:
            raise InvalidInput(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
        invited, hashed = self.invited(secret), _hashed(password, secrets.token_hex(16))
        with self._database.no_customer() as session:
            if not session.scalar(
                delete(Credential).where(*_valid(INVITATION, secret)).returning(Credential.digest)
            ):
                raise NotFound(SPENT_LINK)
            operator = _account(session, invited or name)
            operator.password, operator.revoked, operator.role = (
                hashed,
                False,
                operator.role if invited else "admin",
            )
            session.add(operator)
            session.flush()
            session.execute(
                delete(Credential).where(
                    Credential.operator_id.is_(None) if not invited else Credential.operator_id == operator.id
                )
            )
            return _issue(session, SESSION, operator.id)

    def sign_in(self, name: str, password: str) -> str:
        with self._database.no_customer() as session:
            operator = _account(session, name)
            kept = operator.password or "no-such-salt$"  # an unknown name takes as long as a known one
            if not hmac.compare_digest(_hashed(password, kept.partition("$")[0]), kept) or operator.revoked:
                raise Unauthorized("That name and password do not match an account.")
            return _issue(session, SESSION, operator.id)

    def sign_in_as(self, subject: str, *, email: str | None, invitation: str | None) -> str:
        """Signs in the account that is bound to the OIDC provider's `subject`.

        The first time, it is the one that the invitation is for, or that has an address which the provider vouches for.
        """
        invited = invitation and self.invited(invitation)
        with self._database.no_customer() as session:
            bound = session.scalar(select(Operator).where(Operator.subject == subject, ~Operator.revoked))
            name = invited or (bound.name if bound else email)
            if not name:
                raise Unauthorized(
                    "The provider does not vouch for your address. Open your invitation link, and choose single sign-on there."
                )
            operator = _account(session, name)
            if operator not in session or operator.revoked or operator.subject not in (None, subject):
                raise Unauthorized(f"{name} has no account here. Ask an admin to add it.")
            if bound and bound is not operator:
                raise Conflict(f"You already sign in as {bound.name}.")
            operator.subject = subject
            session.execute(
                delete(Credential).where(Credential.operator_id == operator.id, Credential.kind == INVITATION)
            )
            return _issue(session, SESSION, operator.id)

    def signed_in(self, secret: str) -> Operator | None:
        holder = (
            select(Operator)
            .join(Credential, Credential.operator_id == Operator.id)
            .where(*_valid(SESSION, secret))
        )
        with self._database.no_customer() as session:
            return session.scalar(holder.where(~Operator.revoked))

    def sign_out(self, secret: str) -> None:
        with self._database.no_customer() as session:
            session.execute(delete(Credential).where(*_valid(SESSION, secret)))

    def revoke(self, name: str, by: Operator) -> None:
        with self._database.staff() as session:
            operator = _account(session, name)
            if operator.id == by.id:
                raise Conflict("Another admin must revoke your own account.")
            if operator in session:
                operator.revoked = True
                return_to_queue(session, operator.name)
                session.execute(delete(Credential).where(Credential.operator_id == operator.id))

    def drop_expired_passes(self) -> None:
        with self._database.no_customer() as session:
            session.execute(delete(Credential).where(Credential.expires_at < now()))

    def cookie_key(self) -> str:
        """In SQL, so that replicas share it and rotating other keys signs nobody out."""
        first = self._database.insert(SharedValue).values(name="cookie_key", value=secrets.token_urlsafe(32))
        with self._database.no_customer() as session:
            session.execute(first.on_conflict_do_nothing())
            return session.get_one(SharedValue, "cookie_key").value


def invitation_link(address: str, secret: str) -> str:
    return f"{address}/console/join/{secret}"


def _account(session: Session, name: str) -> Operator:
    """The one of that name, or a new one that is not stored yet."""
    name = name.strip().lower()
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise InvalidInput("An account's name is 1 to 200 printable characters.")
    return session.scalar(select(Operator).where(Operator.name == name)) or Operator(name=name)


def _has_admin(session: Session) -> bool:
    can_sign_in = Operator.password.is_not(None) | Operator.subject.is_not(None)
    return bool(
        session.scalar(select(exists().where(Operator.role == "admin", ~Operator.revoked, can_sign_in)))
    )


def _issue(session: Session, kind: str, operator_id: str | None) -> str:
    secret = secrets.token_urlsafe(32)
    session.add(
        Credential(
            digest=_digest(secret), kind=kind, operator_id=operator_id, expires_at=now() + LIFETIMES[kind]
        )
    )
    return secret


def _valid(kind: str, secret: str) -> list[ColumnElement[bool]]:
    return [Credential.digest == _digest(secret), Credential.kind == kind, Credential.expires_at > now()]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _hashed(password: str, salt: str) -> str:
    return f"{salt}${hashlib.scrypt(password.encode(), salt=salt.encode(), n=2**14, r=8, p=5).hex()}"
