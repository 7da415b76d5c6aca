"""The signed-in account, with its menu."""

import reflex as rx
from reflex.event import EventChain
from reflex.style import color_mode, set_color_mode

from seed_agents_ui.account.parts import AccountForm, CopyAccountId
from seed_agents_ui.account.profiles import AccountAvatar, AccountName

# Components keep drafts in localStorage under this prefix; the next person must not find them.
_DRAFTS_PREFIX = "sa-"
# An item may have handed the focus to the panel, and the closing menu must not take it back.
_UNLESS_IN_A_FRAME = rx.Var('((e) => { if (document.activeElement?.matches("iframe")) e.preventDefault(); })')


def account_menu(
    *items: rx.Component,
    account_id: rx.Var[str] | str,
    name: rx.Var[str] | str,
    sign_out_action: str,
    is_guest: rx.Var[bool] | bool = False,
) -> rx.Component:
    """Sign out posts to `sign_out_action`, clears this browser's drafts and reloads."""
    identifier = rx.fragment(
        rx.el.div(account_id, class_name="sa-account-id"),
        CopyAccountId.create(rx.icon("copy", size=16), account_id=account_id),
    )
    for_guests = rx.text(
        "You are a guest. Once you sign out, you cannot return to these chats.",
        size="1",
        color_scheme="gray",
        padding="8px",
    )
    return rx.popover.root(
        rx.popover.trigger(
            rx.el.button(
                # Only the browser learns the profile's name, so the button is named by what it holds.
                rx.flex(AccountAvatar.create(account_id=account_id), role="img", aria_label="Account:"),
                rx.flex(
                    AccountName.create(account_id=account_id, fallback=name),
                    font_weight="500",
                    flex="1",
                    min_width="0",
                ),
                rx.icon("chevrons-up-down", size=14),
                type="button",
                class_name="sa-account-item",
            )
        ),
        rx.popover.content(
            rx.cond(is_guest, for_guests, identifier),
            *(rx.popover.close(item) for item in items),
            _appearance(),
            rx.separator(size="4", margin_y="4px", background="var(--gray-a4)"),
            sign_out_form(
                rx.el.button(
                    rx.icon("log-out", size=16), "Sign out", type="submit", class_name="sa-account-item"
                ),
                action=sign_out_action,
            ),
            aria_label="Account",
            on_close_auto_focus=_UNLESS_IN_A_FRAME.to(rx.vars.FunctionVar, EventChain),
            side="top",
            width="244px",
            padding="4px",
        ),
    )


def sign_out_form(button: rx.Component, *, action: str) -> rx.Component:
    return AccountForm.create(button, action=action, forget_prefix=_DRAFTS_PREFIX)


def _appearance() -> rx.Component:
    return rx.box(
        rx.segmented_control.root(
            *(rx.segmented_control.item(mode.title(), value=mode) for mode in ("light", "dark", "system")),
            value=color_mode,
            on_change=set_color_mode,  # pyright: ignore[reportArgumentType]
            aria_label="Appearance",
            size="1",
            width="100%",
        ),
        padding="6px 8px",
    )
