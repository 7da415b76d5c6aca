import reflex as rx

from seed_agents_ui import schema_form


def example() -> rx.Component:
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    return schema_form(schema, on_submit=rx.console_log)
