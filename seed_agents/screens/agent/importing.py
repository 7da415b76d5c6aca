"""The page that imports an agent. Its `on_load` includes `ImportState.load`."""

import reflex as rx

from seed_agents.client.agent_file import MAX_FILE_BYTES, TOO_LARGE
from seed_agents.state import file_urls
from seed_agents.state.agent.importing import ImportState
from seed_agents_ui import forms
from seed_agents_ui.agents.files import ImportForm
from seed_agents_ui.agents.model_fields import model_fields
from seed_agents_ui.shell import page_body, page_header, page_title, section


def import_screen() -> rx.Component:
    server = forms.select(
        forms.options(ImportState.servers), value=ImportState.server_url, on_change=ImportState.choose_server
    )
    skip_refused = forms.checkbox(
        "skip_refused", "Skip tools and triggers that the server refuses", value="yes"
    )
    form = ImportForm.create(
        rx.cond(ImportState.servers.length() > 1, forms.field("Server", server)),
        model_fields(
            ImportState.picker,
            on_provider=ImportState.choose_provider,
            on_model=ImportState.choose_model,
            provider_hint=rx.cond(ImportState.picker.provider, "", "Add a provider on this server first."),
            thoroughness=None,
        ),
        skip_refused,
        forms.problem_note(ImportState.problem),
        preview_url=file_urls.AGENT_PREVIEW,
        import_url=file_urls.AGENT,
        server=ImportState.server_url,
        provider=rx.cond(ImportState.picker.loading, "", ImportState.picker.provider),
        most_bytes=MAX_FILE_BYTES,
        too_large=TOO_LARGE,
    )
    about = (
        f"Choose a file that was exported from an agent’s Settings tab, of up to {MAX_FILE_BYTES >> 20} MiB. "
        "Nothing is set up until you have seen what it holds. Its prompt and code will act for you."
    )
    return rx.fragment(
        page_header(page_title("Import an agent")),
        page_body(section("From an exported file", about, form)),
    )
