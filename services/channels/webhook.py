"""Posting a ticket to the operator's own system."""

import time

import httpx

from agent.handoff.notices import OPENED, WEBHOOK
from agent.handoff.queue import read_case
from services.api.tickets import CaseView
from services.channels.signing import signature
from services.wiring import Desk
from stores.errors import Unavailable


def post_ticket(desk: Desk, ticket_id: str, event: str = OPENED, notice: str = "") -> None:
    case = read_case(desk.database, ticket_id)
    with desk.database.no_customer() as session:
        if not (address := desk.notices.addresses(session, case.ticket, event).get(WEBHOOK)):
            return
    body = CaseView.of(case).model_dump_json().encode()
    timestamp = str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "X-Frontdesk-Event": event,
        "X-Frontdesk-Delivery": ticket_id if event == OPENED else f"{ticket_id}.{event}.{notice}",
        "X-Frontdesk-Timestamp": timestamp,
        "X-Frontdesk-Signature": signature(str(desk.settings.webhook_secret), timestamp, body),
    }
    try:
        response = httpx.post(address, content=body, headers=headers, timeout=10)
    except httpx.HTTPError as error:
        raise Unavailable(f"The webhook did not answer ({type(error).__name__}).") from error
    if not response.is_success:
        raise Unavailable(f"The webhook answered with HTTP {response.status_code}.")
