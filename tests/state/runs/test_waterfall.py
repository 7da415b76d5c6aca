from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.costs import Cost
from seed_agents.state.runs.card import card_of
from seed_agents.state.runs.steps import Step
from seed_agents.state.runs.waterfall import MOST_ROWS, Waterfall
from tests.support.run_records import journaled, run, script, tree_from

CENT = Cost(nano_usd=10**7)


def step(kind, start, end=0, **fields):
    return Step(f"{kind}/{start}", kind, "", start, end, "done" if end else "running", **fields)


def waterfall(tree, top, **recorded):
    return Waterfall(tree, top, recorded, lambda each: f"/{each.id}")


def below(shown, row):
    return shown.rows_at(row.key.removeprefix("rows/root/"))


def test_a_small_tree_is_shown_whole_and_what_is_under_way_goes_on_counting():
    child = run("child", under="root", created_at=200, usage={"total": 900}, cost={"unpriced": 1})
    own = [
        step("model", 100, 200, tokens=1100, output_tokens=100, cached_tokens=400, cost=CENT),
        step("wait", 200),
    ]
    childs = [step("model", 250, 300, tokens=900, cost=Cost(unpriced=1)), step("tool", 300)]
    timeline = waterfall(*tree_from(run(), child), root=own, child=childs).timeline
    assert (timeline.started_at, timeline.finished_at) == (100, 0)
    assert [(row.kind, row.tokens, row.cost, row.href, len(row.rows)) for row in timeline.rows] == [
        ("model", "1.1k", "$0.010", "", 0),
        ("wait", "", "", "", 0),
        ("run", "900", "unknown", "/child", 2),
    ]
    shares = [(share.label, share.milliseconds, share.since) for share in timeline.shares]
    assert shares == [("Models", 150, 0), ("Tools", 0, 300), ("Waiting", 50, 0)]
    assert (
        timeline.summary.replace("\xa0", " ") == "2k tokens (1.5k in, 400 cached, 100 out) · at least $0.010"
    )


def test_a_scripts_journal_gives_its_steps_and_its_end_closes_those_left_open():
    tree, top = tree_from(script("root", "canceled", under=None, finished_at=900))
    read = {"kind": "call", "op": "tool", "callSeq": 1, "tool": "read", "input": {"address": "~/a"}}
    journaled(tree, "root", read, {"kind": "wait", "callSeq": 2, "label": "Go?"})
    journaled(tree, "root", {"kind": "result", "callSeq": 1, "status": "failed"}, at=400)
    rows = waterfall(tree, top).timeline.rows
    assert [(row.kind, row.detail, row.status, row.finished_at) for row in rows] == [
        ("tool", "~/a", "failed", 400),
        ("wait", "Go?", "canceled", 900),
    ]


def test_every_step_of_a_huge_run_is_reached_through_short_levels():
    children = [run(f"c{n}", under="root", created_at=50_000 + n) for n in range(100)]
    steps = [step("model", at, at + 1, tokens=10, cost=CENT) for at in range(100, 9100)]
    shown = waterfall(*tree_from(run(), *children), root=steps, c7=[step("tool", 50_010)])

    def leaves(rows):
        assert len(rows) <= MOST_ROWS
        assert not any(row.rows for row in rows)
        return [each for row in rows for each in (leaves(below(shown, row)) if row.has_rows else [row])]

    assert len({row.key for row in leaves(shown.timeline.rows)}) == 9100
    first = shown.timeline.rows[0]
    assert (first.label, first.detail, first.tokens, first.cost) == (
        "1 to 2,500",
        "2,500 model calls",
        "25k",
        "$25.00",
    )
    assert [shown.rows_at(place) for place in ("other", "root/x/1", "root/99999/50")] == [None, None, []]


@settings(derandomize=True, max_examples=50)
@given(
    st.lists(st.tuples(st.sampled_from(["model", "tool", "wait"]), st.integers(1, 40), st.integers(0, 20)))
)
def test_the_shares_count_each_busy_moment_once(spans):
    steps = [step(kind, start, start + length) for kind, start, length in spans]
    shares = waterfall(*tree_from(run()), root=steps).timeline.shares
    busy = {at for each in steps for at in range(each.started_at, each.finished_at)}
    assert sum(share.milliseconds for share in shares) == len(busy)


def test_a_card_says_when_its_server_gives_no_cost():
    def cost_on_card(**fields):
        return card_of(*tree_from(run(**fields)), lambda _: "").cost

    assert cost_on_card() == cost_on_card(cost={}) == ""
    assert cost_on_card(usage={"total": 9}) == "cost unknown"
    assert cost_on_card(cost={"nanoUsd": 4_200_000, "unpriced": 2}) == "at least $0.0042"
