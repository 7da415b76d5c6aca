import re
from types import SimpleNamespace

import pytest
import reflex as rx
from hypothesis import given
from hypothesis import strategies as st
from nacl.secret import Aead
from reflex.utils.format import format_state_name, json_dumps
from reflex_base.registry import RegistrationContext

from seed_agents.apps import site
from seed_agents.screens.clicks import followed_clicks
from seed_agents.state.carrying import AWAITED, CARRIED, UNREADABLE, _default_of, _type_of, box_of, value_in
from seed_agents.state.home import HomeState
from seed_agents.state.search.page import SearchState

ONLY_SHOWS = re.compile(
    r"(watch|load|open|close|show|choose|list|type|offer|look|toggle|begin|end_edit|resume|ask_to|preview)(_.+)?"
    r"|agree|back|check|clear_finished|discard|edit|expand|find|keep_server|more|posted|providers_changed|read"
    r"|resync|search|setvar|sign_in|tidy_up|touch|want"
)
SENT_AGAIN_BY_ITS_FIELD = {
    "SessionState.send",
    "SessionState.rename",
    "NewChatState.start",
    "PromptState.save",
}


def test_every_handler_that_changes_something_is_repeated_or_reported():
    followed = followed_clicks()
    unfollowed = {
        each.handler.fn.__qualname__
        for name, each in RegistrationContext.get().event_handlers.items()
        if each.states[0].__module__.startswith("seed_agents.")
        and not (name in followed or ONLY_SHOWS.fullmatch(name.rpartition(".")[2]))
    }
    assert unfollowed == SENT_AGAIN_BY_ITS_FIELD, "List it in screens/clicks.py."


@given(st.text())
def test_a_box_gives_back_its_value_only_to_its_key_and_var(text):
    own, other = Aead(bytes(32)), Aead(bytes(range(32)))
    box = box_of(json_dumps(text + "\ud83c"), own, SearchState, "query")
    assert value_in(box, own, SearchState, "query") == text + "?"
    for elsewhere in ((other, SearchState, "query"), (own, HomeState, "page")):
        with pytest.raises(UNREADABLE):
            value_in(box, *elsewhere)


def test_every_declared_var_exists_and_can_be_read_back():
    assert len(CARRIED) > 20
    for state, names in CARRIED.items():
        for name in names:
            default = _default_of(state, name)
            assert json_dumps(_type_of(state, name).validate_json(default)) == default
    assert all(var in state.__fields__ for state, (var, _) in AWAITED.items())


def test_every_dialog_that_a_state_opens_is_carried(monkeypatch):
    conditions, plain = set(), rx.dialog.root

    def root(*children, **props):
        conditions.add(frozenset(re.findall(r"(\w+\.\w+)_rx_state_", str(props.get("open")))))
        return plain(*children, **props)

    monkeypatch.setattr(type(rx.dialog), "root", staticmethod(root))
    site.add_pages(SimpleNamespace(add_page=lambda page, **_: page()))
    carried = {
        f"{format_state_name(state.get_full_name())}.{name}"
        for state, names in CARRIED.items()
        for name in names
    }
    assert len(conditions) > 10
    assert [each for each in conditions if each and not each & carried] == [], "List its vars in @carries."
