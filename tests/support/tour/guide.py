"""Takes one page from stop to stop. It loads a document only where the last one cannot serve."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from playwright.sync_api import expect

from seed_agents.accounts import paths
from seed_agents.state import routes

WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 360, "height": 740}
PAGE_OPTIONS = {"viewport": WIDE, "reduced_motion": "reduce", "color_scheme": "light"}
OVERLAYS = "dialog[open], [role=dialog], [role=alertdialog], [role=menu]"
_LOADED = "[data-known=true], .sa-invitation, .sa-frame-page, seed-agents"

_SETTLE = """async () => {
    let still = 0;
    const changes = new MutationObserver(() => (still = 0));
    changes.observe(document.body, {childList: true, subtree: true});
    const willEnd = (each) => each.playState === "running" && isFinite(each.effect.getTiming().iterations);
    const isLoading = () =>
        document.querySelector(".rt-Skeleton, .sa-session-loading") || document.getAnimations().some(willEnd);
    for (const end = Date.now() + 15000; still < 3; still = isLoading() ? 0 : still + 1) {
        if (Date.now() > end) throw new Error("The page did not finish loading.");
        await new Promise(requestAnimationFrame);
    }
    changes.disconnect();
}"""


@dataclass
class Stop:
    name: str
    address: str
    """May hold the `{names}` of `World.addresses`."""
    sees: str
    """Text that shows once the stop is reached."""
    steps: Sequence[Callable] = ()
    who: str | None = "owner"
    """One of `World.accounts`, or None to be signed out."""
    narrow: bool = False
    """It exists only on a narrow screen."""
    apart: bool = False
    """It has a document to itself, which is another site's or which it leaves unfit for use."""


def _named(name):
    """A name that ends in a colon or a space is only the start of one."""
    return re.compile(f"^{re.escape(name)}") if name.endswith((":", " ")) else name


def press(name, role="button"):
    def step(guide):
        control = guide.page.get_by_role(role, name=_named(name), exact=True).last
        control.focus()
        guide.page.keyboard.press("Enter")

    return step


def click(text):
    return lambda guide: guide.page.locator("main, [role=dialog]").get_by_text(text).last.click()


def write(label, text):
    def step(guide):
        field = guide.page.get_by_role("textbox", name=label, exact=True).last
        field.fill(text.format(**guide.world.addresses))

    return step


def type_in(text):
    return lambda guide: guide.page.keyboard.type(text)


def choose_file(label, content):
    def step(guide):
        file = {"name": "chosen.json", "mimeType": "application/json", "buffer": content(guide)}
        guide.page.get_by_label(label).set_input_files(file)

    return step


def hit(key):
    return lambda guide: guide.page.keyboard.press(key)


class Guide:
    """`page` is made with `PAGE_OPTIONS`."""

    def __init__(self, world, page):
        self.world, self.page = world, page
        self._last = None
        page.set_default_timeout(15_000)

    def visit(self, stop):
        self.look("light", NARROW if stop.narrow else WIDE)
        self._go(stop)
        for step in stop.steps:
            self.settle()
            step(self)
        expect(self.page.get_by_text(stop.sees).filter(visible=True).first).to_be_visible(timeout=15_000)
        self.settle()

    def look(self, theme, size=None):
        self.page.emulate_media(color_scheme=theme)
        if size and size != self.page.viewport_size:
            self.page.set_viewport_size(size)
        if self._last:
            for frame in self.page.frames:
                if frame.url.startswith(self.world.product.url):
                    frame.locator(f"html.{theme}").wait_for(state="attached")
            self.settle()

    def settle(self):
        self.page.evaluate(_SETTLE)

    def navigate(self, address):
        address = address.format(**self.world.addresses)
        if self.page.url != self.world.product.url + address:
            self.page.evaluate("(to) => __reactRouterDataRouter.navigate(to)", address)

    def _go(self, stop):
        page, last, self._last = self.page, self._last, None
        address = stop.address.format(**self.world.addresses)
        kind = (
            stop.name if stop.apart else [address.startswith(each) for each in (routes.PANEL, paths.CONSENT)]
        )
        document = (stop.who, kind)
        if last == document:
            self._close_overlays()
            self.navigate(stop.address)
        else:
            if not last or last[0] != stop.who:
                self._sign_in(stop.who)
            page.goto(address)
            page.locator(_LOADED).first.wait_for(state="attached")
        self._last = document

    def _sign_in(self, who):
        self.page.goto("about:blank")
        self.page.context.clear_cookies()
        if who:
            self.world.accounts[who].sign_in(self.page.context, self.world.product.url)

    def _close_overlays(self):
        overlays = self.page.locator(f"{OVERLAYS}, [role=listbox], section.sa-wrench, [data-drawer=open]")
        while count := overlays.count():
            self.page.keyboard.press("Escape")
            expect(overlays).not_to_have_count(count)
            self.settle()
