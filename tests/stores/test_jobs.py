from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from stores.jobs import enqueue
from stores.tables import Job, now


def add(desk, *lanes):
    with desk.database.no_customer() as session:
        return [enqueue(session, "work", lane) for lane in lanes]


def let_time_pass(desk):
    past = now() - timedelta(seconds=1)
    with desk.database.no_customer() as session:
        session.execute(update(Job).values(run_at=past, leased_until=past))


def test_a_job_is_lost_with_its_transaction_and_only_then(desk):
    with pytest.raises(ZeroDivisionError), desk.database.no_customer() as session:
        enqueue(session, "work", "a")
        raise ZeroDivisionError
    assert desk.jobs.claim(["work"]) is None


def test_a_lane_runs_in_order_even_through_a_retry(desk):
    first, second, other = add(desk, "a", "a", "b")
    job = desk.jobs.claim(["work"])
    assert (job.id, desk.jobs.claim(["work"]).id) == (first, other)
    desk.jobs.fail(job, "try later", for_good=False)
    assert desk.jobs.claim(["work"]) is None
    let_time_pass(desk)
    job = desk.jobs.claim(["work"])
    assert job.id == first
    desk.jobs.fail(job, "hopeless", for_good=True)
    assert desk.jobs.claim(["work"]).id == second
    assert desk.jobs.get(first).error == "hopeless"


def test_a_dead_workers_job_is_taken_over(desk):
    add(desk, "a")
    lapsed = desk.jobs.claim(["work"])
    let_time_pass(desk)
    taken = desk.jobs.claim(["work"])
    assert not desk.jobs.renew(lapsed)
    desk.jobs.finish(lapsed)
    assert desk.jobs.renew(taken)


def test_many_workers_claim_each_job_once(desk):
    ids = add(desk, *map(str, range(40)))

    def work(_):
        return [job.id for job in iter(lambda: desk.jobs.claim(["work"]), None)]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(id_ for claimed in pool.map(work, range(4)) for id_ in claimed) == ids
