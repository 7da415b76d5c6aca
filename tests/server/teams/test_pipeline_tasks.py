from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.tools.work import DELEGATE
from seed_agents.server.teams.pipeline.flow import Flow, Order
from seed_agents.server.teams.pipeline.results import NO_EVIDENCE, Result, handoff, verdict_of
from seed_agents.server.teams.pipeline.tasks import waves
from tests.support.pipelines import plan_of, task


def titles(*entries, most=8):
    listed = [each | {"files": list(each["files"]), "dependsOn": list(each["dependsOn"])} for each in entries]
    return [[each.title.replace("Write ", "") for each in wave] for wave in waves(listed, most)]


def test_tasks_merge_on_a_file_however_it_is_spelt_and_otherwise_run_together():
    assert titles(task("a", "./Notes.md"), task("b", "b.md"), task("c", "~/memory/notes.md")) == [
        ["a + c", "b"]
    ]
    assert titles(task("a", "src/"), task("b", "src\\b.py"), task("c", "src2/c.py")) == [["a + b", "c"]]
    assert titles(task("a", "a", after=["b"]), task("b", "b"), task("c"), task("d", "d")) == [
        ["a", "b", "d"],
        ["c"],
    ]
    assert titles(task("a", "f"), task("b", "g", after=["a"]), task("c", "f", after=["b"])) == [["a + b + c"]]
    assert titles(task("a", "a"), task("b", "b"), task("c", "c"), most=2) == [["a", "b + c"]]


def test_entries_of_the_wrong_shape_are_read_as_far_as_they_go():
    entries = [
        None,
        {},
        {"id": 1, "title": "A", "files": "a"},
        {"brief": "B", "files": ["b", {}], "dependsOn": 1},
        "C",
    ]
    assert [[each.brief for each in wave] for wave in waves(entries, 8)] == [["A"], ["B"], ["C"]]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.lists(st.sampled_from("abcdefghijkl"), max_size=2), st.lists(st.integers(0, 11), max_size=3)
        ),
        max_size=12,
    ),
    st.integers(1, 8),
)
def test_every_entry_runs_once_after_what_it_needs_and_beside_nothing_that_it_could_disturb(plan, most):
    found = waves(
        [task(at) | {"files": files, "dependsOn": needs} for at, (files, needs) in enumerate(plan)], most
    )
    tasks = [each for wave in found for each in wave]
    assert sorted(place for each in tasks for place in each.places) == list(range(len(plan)))
    assert len(tasks) <= most
    assert not any({*one.files} & {*other.files} for one, other in combinations(tasks, 2))

    where = {
        place: (number, each) for number, wave in enumerate(found) for each in wave for place in each.places
    }
    for place, (files, needs) in enumerate(plan):
        number, own = where[place]
        assert f"Do {place}" in own.brief.splitlines()
        assert files or found[number] == [own]
        assert all(where[need][1] is own or where[need][0] < number for need in needs if need < place)


@pytest.mark.parametrize(
    ("text", "used_tools", "verdict"),
    [
        ("Fine.\r\n**Verdict:** `approve`.", True, "APPROVE"),
        ("VERDICT: APPROVE\nOn second thought:\nVERDICT: request changes", False, "REQUEST_CHANGES"),
        ("VERDICT: APPROVE", False, NO_EVIDENCE),
        ("VERDICT: APPROVE | REQUEST_CHANGES", True, NO_EVIDENCE),
        ("I cannot give VERDICT: APPROVE", True, NO_EVIDENCE),
        ("TESTS: PASS", True, NO_EVIDENCE),
    ],
)
def test_a_review_passes_only_on_its_own_line_with_a_tool_call_behind_it(text, used_tools, verdict):
    assert verdict_of("review", Result(text, used_tools=used_tools)) == verdict


def test_a_handoff_keeps_twenty_lines_with_the_first_and_the_last():
    lines = handoff(Result("\n\n".join(map(str, range(100))))).splitlines()
    assert (len(lines), lines[0], lines[-1]) == (20, "0", "99")


def test_every_brief_fits_and_keeps_each_change_however_much_the_stages_say():
    order = Order("t" * 16_000, "all", dict.fromkeys(["explore", "plan", "implement", "review"], "x"), 32)
    results = {
        "plan-0": Result(plan_of(*(task(at, f"{at}.md") | {"brief": "b" * 20_000} for at in range(32))))
    }
    while due := Flow(order, results).due:
        assert all(len(job.brief) <= DELEGATE.input["properties"]["brief"]["maxLength"] for job in due)
        said = "word " * 10_000 + "\nVERDICT: REQUEST_CHANGES"
        results |= {job.id: Result(said, changes=f"Wrote {job.id}\n" + "c" * 19_000) for job in due}
        last = due[-1]
    assert last.step == "second-review"
    assert all(f"Wrote implement-{at}\n" in last.brief for at in range(32))
