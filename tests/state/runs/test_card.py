import pytest

from seed_agents.protocol.frames import parse_frame
from seed_agents.state.runs.card import card_of
from seed_agents.state.runs.drawers import activity_drawer, calls_drawer, code_drawer
from seed_agents.state.wording import short_number
from tests.support.run_records import journaled, plan_of, run, script, tree_from

ON_CHILDREN = {"status": "waiting", "wait": {"reason": "children", "pendingChildren": 1}}


def card(tree, top):
    return card_of(tree, top, lambda each: f"/{each.session_id}" if each.session_id else "")


def outline(view):
    return [(line.depth, line.label, line.status) for line in view.lines]


def test_one_child_is_its_step_and_a_batch_are_peers():
    view = card(
        *tree_from(
            run(plan=plan_of(dig="running", ask="running", decide="pending"), **ON_CHILDREN),
            run("spade", under="root", plan_step_id="dig", session_id="s1"),
            run("pears", "succeeded", under="root", plan_step_id="ask"),
            run("plums", under="root", plan_step_id="renamed", step_label="Ask"),
            run("loose", "queued", under="root"),
        )
    )
    assert outline(view) == [
        (0, "Dig", "running"),
        (0, "Ask", "running"),
        (1, "Pears", "done"),
        (1, "Plums", "running"),
        (0, "Decide", "pending"),
        (0, "Loose", "queued"),
    ]
    dig, ask, pears, *_ = view.lines
    assert (dig.href, dig.cancels, dig.detail) == ("/s1", "spade", "Spade")
    assert (ask.cancels, ask.detail, pears.cancels) == ("", "1 of 2 done", "")
    assert [wait.text for wait in view.waits] == ["Waiting on 3 sub-sessions"]


def test_a_failed_child_shows_on_its_open_step_and_nothing_spins_after_the_end():
    error = {"code": "provider-error", "message": "No key."}
    unmet = [{"kind": "plan", "steps": ["dig", "water"]}, {"kind": "typed-result"}]
    view = card(
        *tree_from(
            run("root", "succeeded", plan=plan_of(dig="running", water="running"), unmet_obligations=unmet),
            run("spade", "failed", under="root", plan_step_id="dig", error=error),
        )
    )
    assert outline(view) == [(0, "Dig", "failed"), (0, "Water", "pending")]
    assert view.lines[0].problem == "No key."
    assert "steps still open: Dig, Water." in view.unmet
    assert "without returning the result" in view.unmet


@pytest.mark.parametrize("status", ["canceled", "failed", "waiting"])
def test_the_step_that_a_run_was_on_stops_with_it(status):
    wait = {"reason": "budget-pause"} if status == "waiting" else None
    view = card(*tree_from(run("root", status, plan=plan_of(dig="running", sow="pending"), wait=wait)))
    assert outline(view) == [(0, "Dig", status), (0, "Sow", "pending")]


def test_tokens_are_added_up_whether_or_not_the_server_does():
    child = run("child", under="root", usage={"total": 1500})
    assert card(*tree_from(run(usage={"total": 20}), child)).tokens == "1.52k tokens"
    assert (
        card(*tree_from(run(usage={"total": 20, "children": {"total": 1500}}), child)).tokens
        == "1.52k tokens"
    )


@pytest.mark.parametrize(
    ("number", "text"), [(999, "999"), (1000, "1k"), (999_900, "1M"), (1_048_576, "1.05M")]
)
def test_short_numbers(number, text):
    assert short_number(number) == text


def test_a_script_that_started_anew_is_one_line_and_one_source():
    tree, top = tree_from(
        run(**ON_CHILDREN),
        script("first", "succeeded", source_text="loop"),
        script("second", continued_from_run_id="first", source_text="loop"),
    )
    assert outline(card(tree, top)) == [(0, "Second", "running")]
    assert [each.source for each in code_drawer(tree, top).scripts] == ["loop"]


def test_an_older_state_does_not_bring_a_run_back_to_life():
    tree, top = tree_from(run("root", "succeeded"))
    tree.put(run("root", "running"))
    assert tree.runs["root"] is top
    assert not tree.is_live


@pytest.mark.parametrize(("fraction", "percent"), [(0, 0), (0.425, 42), (7, 100), (-1, 0), (None, None)])
def test_progress_stays_within_its_bar(fraction, percent):
    tree, top = tree_from(run(**ON_CHILDREN), script())
    patch = {"progress": {"fraction": fraction, "label": "Digging"}}
    tree.read(
        parse_frame(
            {"_": "appendPartial", "key": "runs/root", "runId": "script", "partialId": "p", "patch": patch}
        )
    )
    [line] = card(tree, top).lines
    assert (line.percent, line.detail) == (percent, "Digging")


@pytest.mark.parametrize(
    ("answer_with", "match", "expected"),
    [
        ("approved", {"signal": "approved"}, ("answer", "approved", False)),
        (None, {"signal": "approved"}, ("answer", "approved", True)),
        (None, {}, ("answer", "answer", True)),
        (None, None, ("answer", "", True)),
        (None, {"eventType": "comment"}, ("activity", "", True)),
    ],
)
def test_the_signal_is_asked_for_where_the_server_does_not_name_it(answer_with, match, expected):
    waiting = script(status="waiting", wait={"reason": "event", "answerWith": answer_with})
    tree, top = tree_from(run(**ON_CHILDREN), waiting)
    if match is not None:
        journaled(tree, "script", {"kind": "wait", "callSeq": 1, "match": match})
    [wait] = card(tree, top).waits
    assert (wait.kind, wait.signal, wait.asks_signal) == expected
    assert (wait.run_id, wait.source) == ("script", "Script")


def test_a_question_stays_while_its_script_wakes_for_something_else():
    tree, top = tree_from(
        run(**ON_CHILDREN), script(status="waiting", wait={"reason": "event", "answerWith": "go"})
    )
    journaled(tree, "script", {"kind": "wait", "callSeq": 1, "match": {"signal": "go"}})
    asked = card(tree, top).waits
    tree.put(script(updated_at=200))
    assert card(tree, top).waits == asked
    journaled(tree, "script", {"kind": "event", "callSeq": 1})
    assert [wait.text for wait in card(tree, top).waits] == ["Waiting on a script"]


def test_runs_that_paused_together_resume_with_one_button():
    paused = {"status": "waiting", "wait": {"reason": "budget-pause", "label": "Paused after 9 rounds"}}
    view = card(*tree_from(run(**paused), run("a", under="root", **paused), run("b", under="root", **paused)))
    assert [(wait.kind, wait.run_id) for wait in view.waits] == [("budget", "root")]
    assert view.status_label == "Paused"


def test_drawers_hold_the_end_of_a_long_journal_and_the_start_of_large_values():
    tree, top = tree_from(run(), script())
    for n in range(2500):
        call = {
            "kind": "call",
            "op": "tool",
            "callSeq": n,
            "tool": "read",
            "input": {"address": f"~/memory/{n}"},
        }
        journaled(tree, "script", call, {"kind": "result", "callSeq": n, "output": "x" * 9000})
    activity = activity_drawer(tree, top)
    assert activity.note == "The last 200 of 5,000 entries."
    assert activity.activity[-2].text == '→ read {"address": "~/memory/2499"}'
    calls = calls_drawer(tree, top, lambda call, result, abandoned: result.output)
    assert calls.note == "The last 50 of 2,500 calls."
    assert calls.calls[-1].use == "x" * 4000 + "… and 5,000 more characters"


def test_entries_of_unknown_or_odd_shapes_are_passed_over():
    tree, top = tree_from(script(under=None))
    odd = [{}, {"kind": "new"}, {"kind": "result", "callSeq": 9}, {"kind": "timer", "wakeAt": "soon"}]
    journaled(tree, "script", *odd, {"kind": "log", "level": ["?"], "message": "two\nlines", "data": b"\0"})
    assert [line.text for line in activity_drawer(tree, top).activity] == [r'''two lines "b'\\x00'"''']
