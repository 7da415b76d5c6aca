"""How soon our pages answer a click or a paste."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from statistics import median

from playwright.sync_api import Locator, Page

from benchmarks.browser.chats import Figures, open_chat
from benchmarks.browser.meter import main_thread
from benchmarks.browser.sites import FullPage
from seed_agents.state import routes

DELAY_SECONDS = 0.1
"""Added to each round trip."""
CLICKS = ("an agent's tab", "a chat", "a dialog", "Send")
_ROUNDS = 3
_TAB_IS_FILLED = "body:has(.sa-tab-bar [aria-current=page][href$={}]):not(:has(main .rt-Skeleton))"


def clicking(site: FullPage, *, delayed: bool) -> Figures:
    """For each of `CLICKS`, the median time to the first response and to the whole result."""
    with _delayed(site) if delayed else nullcontext(site.url) as url, site.page(url) as page:
        open_chat(site, page, site.chat(2))
        rounds = [_one_of_each(site, page, site.chat(2000)) for _ in range(_ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def pasting(site: FullPage) -> Figures:
    with site.page() as page:
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        open_chat(site, page, site.chat(2))
        site.focus(page)
        figures = []
        # The first fits in a message. The second does not, and is offered as a file.
        for line, answer in (
            ("a\n", ".sa-composer [aria-label=Send]:enabled"),
            ("A line.\n", "[role=alert]"),
        ):
            page.evaluate("(text) => navigator.clipboard.writeText(text)", line * 20_000)
            with main_thread(page) as work:
                _timed(page, lambda: page.keyboard.press("Control+v"), answer)
            figures.append(work.cpu_seconds)
    return figures


def _one_of_each(site: FullPage, page: Page, chat: str) -> Figures:
    sidebar = page.get_by_role("navigation")
    sidebar.get_by_role("region", name="Agents").get_by_role("link").click()
    tabs = []
    for tab in routes.AGENT_TABS[1:]:
        link = page.locator(f".sa-tab-bar [href$={tab}]")
        tabs.append(_click(link, f"[aria-current=page][href$={tab}]", _TAB_IS_FILLED.format(tab)))
    to_chat = f'.sa-sidebar [href="{chat}"]'
    opened = _click(page.locator(to_chat), f"{to_chat}[aria-current=page]", ".sa-row[data-kind=assistant]")
    new_agent = sidebar.get_by_role("button", name="New agent")
    dialog = _click(new_agent, ".sa-opening, [role=dialog]", "[role=dialog] option")
    page.keyboard.press("Escape")
    site.focus(page)
    page.keyboard.type("Go on.")
    site.model.script("## Sown")
    send = page.get_by_role("button", name="Send", exact=True)
    sent = _click(send, ".sa-transcript-column > [data-kind=user], .sa-row h2", ".sa-row h2")
    return [*map(median, zip(*tabs, strict=True)), *opened, *dialog, *sent]


def _click(target: Locator, *selectors: str) -> Figures:
    target.hover()
    return _timed(target.page, lambda: target.page.mouse.down() or target.page.mouse.up(), *selectors)


def _timed(page: Page, act: Callable[[], object], *selectors: str) -> Figures:
    page.wait_for_timeout(250)
    page.evaluate("(selectors) => timeNextInput(selectors)", selectors)
    act()
    return page.evaluate("timings")


@contextmanager
def _delayed(site: FullPage) -> Iterator[str]:
    """The site behind a relay that holds all bytes back, the socket's as well as the pages'."""

    async def pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        held = asyncio.Queue[tuple[float, bytes]]()
        clock = asyncio.get_running_loop().time

        async def write() -> None:
            while (next_up := await held.get())[1]:
                await asyncio.sleep(next_up[0] - clock())
                writer.write(next_up[1])
            writer.close()

        writing = asyncio.create_task(write())
        with suppress(ConnectionError):
            while data := await reader.read(2**16):
                held.put_nowait((clock() + DELAY_SECONDS / 2, data))
        held.put_nowait((0, b""))
        await writing

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        from_site, to_site = await asyncio.open_connection("127.0.0.1", site.product.ports[0])
        await asyncio.gather(pass_on(reader, to_site), pass_on(from_site, writer))

    server = site.account.run(asyncio.start_server, relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        site.account.run(server.close)
