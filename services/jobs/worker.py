"""The worker service: everything about customers that a reply need not wait for."""

from functools import partial

from agent.conversations.transcript import LEARN, PROPOSE, RELAY, SUMMARISE
from agent.customers.privacy import SCRUB
from agent.handoff.deliveries import FORWARD
from agent.handoff.notices import ASK_SATISFACTION, CONFIRM_ADDRESS, EMAIL_CUSTOMER, EMAIL_TEAM, WEBHOOK
from agent.handoff.overdue import announce_overdue
from agent.handoff.pause import TAKE_BACK
from agent.handoff.waiting import ANSWER_LATE
from agent.memory.records import INDEX_MEMORIES
from agent.reports.unanswered import search_again
from services.channels.chatwoot_api import Chatwoot
from services.channels.mail.outgoing import Email
from services.channels.mail.polling import READ_MAILBOX, Mailbox
from services.channels.mail.sign_in import SignIn
from services.channels.relay import give_up, relay_reply
from services.channels.webhook import post_ticket
from services.evaluation.saved import ASK_SAVED, ask_saved_questions
from services.jobs.runner import Chores, Handlers, Runner
from services.telemetry.metrics import measure_backlog
from services.wiring import Desk


def worker_runners(desk: Desk) -> list[Runner]:
    sign_in = SignIn(desk.settings)
    chatwoot, email, mailbox = Chatwoot(desk), Email(desk, sign_in), Mailbox(desk, sign_in)
    handlers: Handlers = {
        SUMMARISE: desk.summariser.summarise_old_messages,
        INDEX_MEMORIES: desk.memories.index,
        SCRUB: desk.privacy.scrub,
        PROPOSE: desk.proposer.propose,
        ASK_SAVED: partial(ask_saved_questions, desk),
        ANSWER_LATE: desk.agent.answer_late,
        TAKE_BACK: desk.pause.take_back_tickets,
        WEBHOOK: partial(post_ticket, desk),
        EMAIL_TEAM: email.mail_team,
        EMAIL_CUSTOMER: email.mail_customer,
        CONFIRM_ADDRESS: email.ask_to_confirm,
        ASK_SATISFACTION: email.ask_for_a_score,
        READ_MAILBOX: mailbox.read,
        RELAY: partial(relay_reply, desk, [chatwoot, email]),
        FORWARD: chatwoot.forward,
    }
    chores: Chores = {
        desk.learner.schedule: 1,
        desk.settling.sweep: 5,
        mailbox.schedule: min(desk.settings.imap_poll_seconds, 1),
        desk.memories.prune_everyone: 3600,
        desk.archive.expire: 3600,
        desk.digests.make_all: 10,
        desk.operators.drop_expired_passes: 3600,
        desk.cache.drop_outdated: 60,
        lambda: announce_overdue(desk.database, desk.notices, desk.steering.profile()): 15,
        partial(search_again, desk.database, desk.index, desk.knowledge, 100): 60,
        partial(measure_backlog, desk.database): 15,
    }
    # Learning has its own queue, so that an import holds up no mail. It is done side by side only while
    # it waits for a model elsewhere: on this machine, it would take the cores from the customers.
    learning: Handlers = {LEARN: partial(desk.learner.learn, eagerly=desk.settings.strategy == "simple")}
    is_remote = desk.models is not None and not desk.models.routes[0].is_ollama
    return [
        Runner(desk.jobs, handlers, chores, on_failure=partial(give_up, desk), concurrency=8),
        Runner(desk.jobs, learning, concurrency=4 if is_remote else 1),
    ]
