"""A script's plan, as `ctx.plan` and `ctx.step` change it."""

from seed_agents.protocol.model import JsonMap

MOST_STEPS = 100


class Checklist:
    def __init__(self, plan: JsonMap | None) -> None:
        self.changed = False
        self.plan: JsonMap = plan or {"steps": []}

    def replace(self, plan: JsonMap) -> None:
        """A step that is listed again keeps its id, because children and `ctx.step` refer to that."""
        earlier, steps = list(self.plan["steps"]), []
        for step in plan["steps"]:
            if same := next((each for each in earlier if each["label"] == step["label"]), None):
                earlier.remove(same)
                status = same["status"] if step["status"] == "pending" else step["status"]
                step = {**step, "id": same["id"], "status": status}
            else:
                step = {**step, "id": _unused(step["id"], [*self.plan["steps"], *steps])}
            steps.append(step)
        self.plan, self.changed = {**plan, "steps": steps}, True

    def start(self, label: str, new_id: str) -> str:
        """Returns the id of the step: the first one waiting under this label, or else a new one."""
        steps, self.changed = self.plan["steps"], True
        step = next((each for each in steps if (each["label"], each["status"]) == (label, "pending")), None)
        if step is None:
            steps.append(step := {"id": _unused(new_id, steps), "label": label})
        step["status"] = "running"
        if len(steps) > MOST_STEPS:
            steps.remove(next((each for each in steps if each["status"] == "done"), steps[0]))
        return step["id"]

    def end(self, step_id: str | None, ok: bool | None) -> None:
        for step in self.plan["steps"]:
            if step["id"] == step_id:
                step["status"], self.changed = "done" if ok else "failed", True


def _unused(step_id: str, steps: list[JsonMap]) -> str:
    while any(step["id"] == step_id for step in steps):
        step_id += "+"
    return step_id
