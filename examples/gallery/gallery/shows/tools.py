from typing import Any

import reflex as rx

from gallery.frame import specimen
from seed_agents_ui import Item, Part, ToolUse, each, tool_row

_RESULTS = [
    Item(
        "Last frost dates by region", aside="almanac.example", detail="Coastal gardens are safe from March."
    ),
    Item("Sowing peas early", aside="beds.example", detail="Peas germinate in soil as cold as 5 °C."),
]
_FORECAST = {"Thu": 14, "Fri": 17, "Sat": 19, "Sun": 16}
SEARCH = ToolUse(
    "search",
    "Search",
    "search",
    "search",
    "last frost, Lisbon",
    outcome="2 results",
    parts=[Part("list", listed=_RESULTS)],
)
WEATHER = ToolUse(
    "weather",
    "Weather",
    icon="globe",
    subject="Lisbon, four days",
    data={"days": [{"day": day, "degrees": degrees} for day, degrees in _FORECAST.items()]},
)


def _use(kind: Any, icon: str, subject: str, *parts: Part, **fields: Any) -> ToolUse:
    return ToolUse(kind, kind.title(), kind, icon, subject, parts=parts, **fields)


def weather_view(use: Any) -> rx.Component:
    def day(forecast: Any) -> rx.Component:
        return rx.box(
            rx.text(forecast["day"], size="1", color="var(--gray-11)"),
            rx.text(forecast["degrees"], "°", size="5", weight="medium"),
            padding="8px 12px",
            border_radius="var(--radius-3)",
            background="var(--accent-a2)",
        )

    return rx.grid(each(use.data["days"].to(list[dict]), day), columns="4", gap="6px")


def show() -> list[rx.Component]:
    done = [
        SEARCH,
        _use(
            "read", "book-open", "~/memory/beds.md", Part("markdown", text="**North bed:** peas, then kale.")
        ),
        _use("write", "pencil-line", "~/memory/plan.md", Part("note", text="Saved."), by_person=True),
        _use(
            "execute",
            "square-terminal",
            "spacing.py",
            Part("code", text="print(240 // 8)", language="python"),
        ),
        _use("delegate", "git-fork", "Compare seed suppliers", Part("note", text="Three were compared.")),
    ]
    printed = "\n".join(f"bed {number} of 12: spacing checked" for number in range(1, 7))
    unfinished = [
        _use("execute", "square-terminal", "check_beds.py", status="running", output_tail=printed),
        _use("read", "globe", "seeds.example/stock", Part("error", text="It answered 503."), status="failed"),
        _use("search", "search", "pea varieties", Part("note", text="Stopped."), status="interrupted"),
    ]
    loading = tool_row(_use("read", "book-open", "~/memory/harvests.csv"), pending=True)
    return [
        specimen("Done", "Open a row to see what came of it.", *map(tool_row, done), gap="0"),
        specimen(
            "Running, failed, interrupted", "Output shows as it comes.", *map(tool_row, unfinished), gap="0"
        ),
        specimen("Loading", "A pending row asks for its parts when it is opened.", loading),
        specimen(
            "Your own view",
            "Any component, by the tool’s name.",
            tool_row(WEATHER, views={"weather": weather_view}),
        ),
    ]
