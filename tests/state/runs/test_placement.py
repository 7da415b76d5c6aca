import pytest

from seed_agents.state.runs.placement import frozen_at, has_card, order_at
from tests.support.run_records import events_at, plan_of, run, tree_from

ASKED = {"type": "message", "role": "user", "content": "Pear or plum?"}
ANSWERED = {"type": "message", "role": "assistant", "content": "Plum."}
SETTLED = plan_of(settled_at=150, ask="done", decide="skipped")


def result(name, **fields):
    return {"type": "tool_result", "toolCallId": "c", "name": name, **fields}


def test_a_plain_turn_has_no_card():
    assert not has_card(*tree_from(run()))
    assert not has_card(*tree_from(run("root", "failed", error={"code": "x", "message": "y"})))
    assert has_card(*tree_from(run(child_run_count=1)))


@pytest.mark.parametrize(
    ("runs", "moment"),
    [
        ([run(plan=plan_of(ask="running"))], None),
        ([run(plan=SETTLED)], 150),
        ([run("root", "succeeded", plan=SETTLED, finished_at=300)], 150),
        ([run("root", "canceled", plan=plan_of(ask="running"), finished_at=300)], 300),
        ([run("root", "waiting", plan=SETTLED, wait={"reason": "event"})], None),
        ([run(plan=SETTLED), run("child", under="root")], None),
    ],
)
def test_when_a_card_freezes(runs, moment):
    assert frozen_at(*tree_from(*runs), []) == moment


def test_a_typed_result_freezes_a_card_once_it_is_accepted():
    events = events_at(
        (50, result("return_result")),
        (120, result("return_result", error="Wrong")),
        (130, result("return_result")),
    )
    working = tree_from(run(plan=plan_of(ask="running")))
    assert frozen_at(*working, events[:2]) is None
    assert frozen_at(*working, events) == 130


def test_work_delegated_after_the_plan_settled_moves_the_card_down():
    assert frozen_at(*tree_from(run(plan=SETTLED)), events_at((200, result("delegate")))) == 200


@pytest.mark.parametrize(
    ("status", "last", "order"),
    [
        ("succeeded", ANSWERED, 1.25),
        ("failed", {"type": "error", "message": "No."}, 1.25),
        ("canceled", ANSWERED, 2.25),
    ],
)
def test_a_card_goes_above_the_words_that_close_its_run(status, last, order):
    events = events_at((100, ASKED), (300, last), (400, ASKED))
    assert order_at(300, run("root", status, finished_at=300), events) == order


def test_a_card_before_the_loaded_events_has_no_place_yet():
    assert order_at(50, run("root", "succeeded", finished_at=50), events_at((100, ASKED))) is None
