import reflex as rx

from seed_agents_ui import ToolUse, tool_row


class Forecast(rx.State):
    use: ToolUse = ToolUse("weather", subject="Lisbon", data={"degrees": 21})


def example() -> rx.Component:
    return tool_row(Forecast.use, views={"weather": lambda use: rx.heading(use.data["degrees"], " °C")})
