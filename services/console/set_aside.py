"""The bounces and auto-replies that nobody was asked to answer."""

from math import ceil

from fastapi import APIRouter, Response
from sqlalchemy import exists, func, select

from services.console.access import AnyOperator
from services.console.forms import PageNumber
from stores.tables import Mail, Ticket

router = APIRouter()

PAGE = 50


@router.get("/set-aside")
def set_aside(visit: AnyOperator, page: PageNumber = 1) -> Response:
    untaken = Mail.set_aside.is_not(None), ~exists().where(Ticket.conversation_id == Mail.conversation_id)
    newest = (
        select(Mail).where(*untaken).order_by(Mail.created_at.desc()).offset((page - 1) * PAGE).limit(PAGE)
    )
    with visit.desk.database.staff() as session:
        mails, total = (
            session.scalars(newest).all(),
            session.scalars(select(func.count(Mail.id)).where(*untaken)).one(),
        )
    visit.audit("view set-aside mail")
    return visit.page("set_aside", mails=mails, page=page, pages=ceil(total / PAGE))
