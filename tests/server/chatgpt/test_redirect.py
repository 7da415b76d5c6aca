from contextlib import suppress
from urllib.parse import urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seed_agents.protocol.errors import Malformed
from seed_agents.server.chatgpt.redirect import Redirect, read_redirect

QUERY = "code=ac_1.x-Y&scope=openid+email&state=s_1&client_id=oaiapp_1"
ADDRESS = f"http://127.0.0.1:1455/auth/callback?{QUERY}"


@pytest.mark.parametrize(
    "pasted",
    [
        ADDRESS,
        QUERY,
        ADDRESS.removeprefix("http://"),
        f"\ufeff “{ADDRESS}”\r\n",
        f"{ADDRESS[:44]}\r\n  {ADDRESS[44:]}",
        ADDRESS.replace("&", "&amp;"),
        f"[{ADDRESS}]({ADDRESS})",
        f"{ADDRESS}#",
        f"The webpage at {ADDRESS} might be temporarily down.",
    ],
)
def test_an_address_as_people_paste_it(pasted):
    assert read_redirect(pasted) == Redirect("ac_1.x-Y", "s_1", "oaiapp_1")


@pytest.mark.parametrize("pasted", [" ac_1.x-Y\n", "code=ac_1.x-Y", '"ac_1.x-Y"'])
def test_a_code_alone_has_no_state_to_check(pasted):
    assert read_redirect(pasted) == Redirect("ac_1.x-Y", None)


@pytest.mark.parametrize("pasted", ["", "sk-proj-1", "https://example.com/", "it did not load", "x" * 9000])
def test_anything_else_is_refused(pasted):
    with pytest.raises(Malformed):
        read_redirect(pasted)


@settings(derandomize=True)
@given(st.text(min_size=1), st.text())
def test_any_values_survive_and_any_text_is_read_or_refused(code, state):
    assert read_redirect(f"/auth/callback?{urlencode({'code': code, 'state': state})}") == Redirect(
        code, state
    )
    with suppress(Malformed):
        read_redirect(code)
