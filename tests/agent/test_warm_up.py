"""Messages that arrive while a process is starting."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from agent.language.sharing import shared
from agent.plan import gate
from agent.profile import Profile
from stores.errors import IndexUnavailable


@pytest.mark.parametrize("stores", ["embedded"], indirect=True)
def test_turns_that_come_together_train_the_gate_once(desk, monkeypatch):
    monkeypatch.setattr(gate, "Classifier", training := Mock(wraps=gate.Classifier))
    untrained = gate.Gate(desk.index, Profile(examples={"person": ["a crowd at the door"]}))
    with ThreadPoolExecutor(4) as pool:
        assert {each.name for each in pool.map(untrained.intent, ["Hello"] * 4)} == {"greeting"}
    assert training.call_count == 1


def test_work_that_failed_is_tried_again():
    work = shared(Mock(side_effect=[IndexUnavailable(), "trained"]))
    with pytest.raises(IndexUnavailable):
        work()
    assert [work(), work()] == ["trained"] * 2
