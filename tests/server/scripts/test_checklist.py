from seed_agents.server.scripts.checklist import MOST_STEPS, Checklist


def listed(*labels):
    return {
        "steps": [{"id": f"plan-{n}", "label": label, "status": "pending"} for n, label in enumerate(labels)]
    }


def summary(checklist):
    return [(step["label"], step["status"]) for step in checklist.plan["steps"]]


def test_steps_with_one_label_are_taken_in_turn():
    checklist = Checklist(listed("Dig", "Dig"))
    first, second, third = (checklist.start("Dig", f"step-{n}") for n in range(3))
    checklist.end(second, False)
    checklist.end(third, True)
    assert (first, second, third) == ("plan-0", "plan-1", "step-2")
    assert summary(checklist) == [("Dig", "running"), ("Dig", "failed"), ("Dig", "done")]


def test_a_new_plan_keeps_the_identity_and_progress_of_steps_it_repeats():
    checklist = Checklist(listed("Dig", "Plant"))
    digging = checklist.start("Dig", "step-1")
    checklist.replace(listed("Buy", "Dig"))
    checklist.end(digging, True)
    assert summary(checklist) == [("Buy", "pending"), ("Dig", "done")]


def test_a_long_loop_pushes_out_finished_steps_only():
    checklist = Checklist(None)
    checklist.start("Whole job", "outer")
    for n in range(150):
        checklist.end(checklist.start(f"Row {n}", f"step-{n}"), True)
    steps = summary(checklist)
    assert (len(steps), steps[0], steps[-1]) == (MOST_STEPS, ("Whole job", "running"), ("Row 149", "done"))
