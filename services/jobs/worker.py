"""The worker service: everything about customers that a reply need not wait for."""

from functools import partial

from agent.conversations.transcript import LEARN, PROPOSE, RELAY, SUMMARISE
from agent.customers.privacy import SCRUB
from agent.handoff.tickets import EMAIL_CUSTOMER, EMAIL_TEAM, WEBHOOK
from agent.handoff.waiting import ANSWER_LATE
from agent.memory.records import INDEX_MEMORIES
from services.channels.channel import relay_reply
from services.channels.chatwoot import Chatwoot
from services.channels.mail import mail_customer, mail_team
from services.channels.webhook import post_ticket
from services.evaluation.saved import ASK_SAVED, ask_saved_questions
from services.jobs.runner import Chores, Handlers, Runner
from services.telemetry.metrics import measure_backlog
from services.wiring import Desk


def worker_runner(desk: Desk) -> Runner:
    handlers: Handlers = {
        LEARN: partial(desk.learner.learn, eagerly=desk.settings.strategy == "simple"),
        SUMMARISE: desk.summariser.summarise_old_messages,
        INDEX_MEMORIES: desk.memories.index,
        SCRUB: desk.privacy.scrub,
        PROPOSE: desk.proposer.propose,
        ASK_SAVED: partial(ask_saved_questions, desk),
        ANSWER_LATE: desk.agent.answer_late,
        WEBHOOK: partial(post_ticket, desk),
        EMAIL_TEAM: partial(mail_team, desk),
        EMAIL_CUSTOMER: partial(mail_customer, desk),
        RELAY: partial(relay_reply, desk, Chatwoot(desk.settings)),
    }
    chores: Chores = {
        desk.learner.schedule: 1,
        desk.settling.sweep: 5,
        desk.memories.prune_everyone: 3600,
        desk.archive.expire: 3600,
        desk.operators.drop_expired_passes: 3600,
        desk.cache.drop_outdated: 60,
        partial(measure_backlog, desk.database): 15,
    }
    return Runner(desk.jobs, handlers, chores, concurrency=8)
