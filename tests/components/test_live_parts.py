from dataclasses import asdict

from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents_ui.live_parts import Edit, edits_between
from seed_agents_ui.runs import ActivityLine, ContextUse, RunLine, RunView

lines = st.builds(RunLine, key=st.sampled_from("abcdef"), label=st.sampled_from("xy"))
views = st.builds(
    RunView,
    key=st.sampled_from("rst"),
    title=st.sampled_from("xy"),
    lines=st.lists(lines),
    context=st.none() | st.builds(ContextUse, st.integers(0, 2), st.just("")),
)


def plain(value):
    if isinstance(value, list):
        return [plain(item) for item in value]
    return asdict(value) if hasattr(value, "__dataclass_fields__") else value


@settings(derandomize=True, deadline=None)
@given(st.lists(views, max_size=3), st.lists(views, max_size=3))
def test_edits_turn_the_old_value_into_the_new(old, new):
    parts = {"part": plain(old)}
    for edit in edits_between(old, new, ("part",)):
        *steps, last = edit.path
        target = parts
        for step in steps:
            target = target[step]
        target[last if edit.removes is None else slice(last, last + edit.removes)] = plain(edit.value)
    assert parts == {"part": plain(new)}


def test_one_child_of_many_changing_is_one_edit():
    def view(done):
        return RunView(
            "r", "", lines=[RunLine(str(n), "", "done" if n == done else "running") for n in range(50)]
        )

    assert list(edits_between(view(None), view(7), ())) == [Edit(("lines", 7, "status"), "done")]


def test_a_tail_that_moves_on_sends_only_its_new_lines():
    log = [ActivityLine(str(n), n, "") for n in range(203)]
    assert list(edits_between(log[:200], log[3:], ())) == [Edit((0,), [], 3), Edit((197,), log[200:], 0)]
