"""Opens and closes tabs, and fails if the site or its server grows: `make soak ARGS="--minutes 20"`."""

import argparse
import asyncio
import json
import random
import sys
import time
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx2
from playwright.async_api import async_playwright, expect
from prometheus_client.parser import text_string_to_metric_families

from seed_agents.protocol import actions as a
from seed_agents.protocol.words import key_from_words, new_words
from seed_agents.state import routes
from seed_agents.state.providers import ProvidersState
from seed_agents.state.session import SessionState
from seed_agents_ui.reconnection import CLICK, SEALED
from tests.support.agents_server import AgentsServer, create_agent, create_session
from tests.support.chromium import launch
from tests.support.model_server import scripted_model
from tests.support.product import Command, free_ports
from tests.support.raw_tab import cookie_for, event_name, raw_tab

PEOPLE = 4
SECONDS_PER_TAB = 0.6
SECONDS_PER_BROWSER = 120
SAMPLES = 120
WARM_UP = 0.25
"""The share of the run in which caches may fill."""
MOST_GROWTH = {"MiB": 8, "tasks": 15}
_METRICS = {"process_resident_memory_bytes": ("MiB", 1 << 20), "seed_agents_tasks": ("tasks", 1)}


class Person:
    """Chats in one session after another, and signs in anew now and then."""

    def __init__(self, site_url, server, model):
        self.site_url, self.server_url, self.model = site_url, server.url, model
        self.words = new_words()
        self.client = server.client(key_from_words(self.words))
        self.agent_id = self.session_id = None
        self.boxes = {}

    async def start_over(self):
        self.agent_id = self.agent_id or await create_agent(self.client, self.model)
        if self.session_id:
            await self.client.send(a.DeleteSession(session_id=self.session_id))
        self.session_id = await create_session(self.client, self.agent_id)
        self.chat_url = routes.session_url(self.server_url, self.session_id, self.agent_id)
        self.cookie = await cookie_for(self.site_url, self.words)

    async def use_a_tab(self, dice):
        agent_page = routes.agent_url(self.server_url, self.agent_id, tab=dice.choice(routes.AGENT_TABS))
        pages = [routes.INDEX, routes.SETTINGS, routes.PANEL, routes.AGENTS, agent_page, agent_page]
        address = dice.choice([*pages, *[self.chat_url] * 3])
        cookie = self.cookie if dice.random() < 0.9 else ""
        # Half of them come from another process, with what this person's last tab was given to carry.
        payload = {"carried": {"stay": "elsewhere", "states": self.boxes}} if dice.random() < 0.5 else None
        async with raw_tab(self.site_url, cookie, address, payload=payload) as tab:
            if cookie and address == self.chat_url and dice.random() < 0.3:
                await self._chat(tab)
            elif cookie and dice.random() < 0.1:
                await tab.send(
                    event_name(ProvidersState.open), {"server_url": self.server_url, CLICK: uuid4().hex}
                )
                await tab.until("Scripted")
                self.boxes = boxes_in(tab.received)
            # Some leave while their page is still loading, and some without a word.
            await asyncio.sleep(dice.choice([0, 0.02, 0.3, 0.6]))
            if dice.random() < 0.3:
                tab.socket.transport.abort()

    async def _chat(self, tab):
        message = {"id": uuid4().hex, "text": "How deep do peas go?", "sent_at": 1, "attachments": []}
        session = {"server": self.server_url, "id": self.session_id}
        await tab.send(event_name(SessionState.send), {"message": message, "session": session})
        await tab.until('"receipts_rx_state_":[{')

    async def use_a_browser(self, playwright):
        async with await launch(playwright) as browser:
            page = await browser.new_page()
            name, _, value = self.cookie.partition("=")
            await page.context.add_cookies([{"name": name, "value": value, "url": self.site_url}])
            await page.goto(self.site_url + self.chat_url, timeout=90_000)
            box = page.get_by_role("textbox", name="Message")
            await box.fill("From a real browser", timeout=90_000)
            await box.press("Enter")
            await expect(page.get_by_role("log")).to_contain_text("From a real browser", timeout=90_000)


def boxes_in(messages):
    boxes = {}
    for message in (each for each in messages if SEALED in each):
        for state, values in json.loads(message.partition(",")[2])[1]["delta"].items():
            boxes.setdefault(state, {}).update({key: values[key] for key in values if key.startswith(SEALED)})
    return boxes


async def measure(http, ports):
    found = {}
    for process, port in ports.items():
        for family in text_string_to_metric_families((await http.get(f"http://127.0.0.1:{port}")).text):
            if family.name in _METRICS:
                unit, size = _METRICS[family.name]
                found[process, unit] = family.samples[0].value / size
    return found


async def soak(site_url, server, ports, seconds):
    model, dice = scripted_model(default="About an inch. " * 20), random.Random(8)
    people = [Person(site_url, server, model) for _ in range(PEOPLE)]
    samples, tabs, browsers = [], 0, 0
    async with AsyncExitStack() as stack:
        http = await stack.enter_async_context(httpx2.AsyncClient(trust_env=False, timeout=60))
        playwright = await stack.enter_async_context(async_playwright())
        for person in people:
            stack.push_async_callback(person.client.aclose)
            await person.start_over()
        start = time.monotonic()
        while (elapsed := time.monotonic() - start) < seconds:
            if elapsed >= browsers * SECONDS_PER_BROWSER:
                await dice.choice(people).use_a_browser(playwright)
                browsers += 1
            if tabs % 40 == 0:
                await people[tabs // 40 % PEOPLE].start_over()
            pace = asyncio.sleep(SECONDS_PER_TAB * PEOPLE)
            await asyncio.gather(pace, *(person.use_a_tab(dice) for person in people))
            tabs += PEOPLE
            if elapsed >= len(samples) * seconds / SAMPLES:
                samples.append(await measure(http, ports))
                shown = ", ".join(f"{name} {value:.0f} {unit}" for (name, unit), value in samples[-1].items())
                print(f"{elapsed:5.0f} s, {tabs} tabs: {shown}", flush=True)
    print(f"{tabs} light tabs and {browsers} real ones in {seconds / 60:g} minutes")
    return samples


def stayed_flat(samples):
    """Compares the first and last thirds of what follows the warm-up."""
    warm = samples[int(len(samples) * WARM_UP) :]
    third, flat = len(warm) // 3, True
    for process, unit in samples[0]:
        early, late = (median(each[process, unit] for each in part) for part in (warm[:third], warm[-third:]))
        grew = late - early > MOST_GROWTH[unit]
        print(f"{process}: {early:.1f} then {late:.1f} {unit}{', which is too much' if grew else ''}")
        flat &= not grew
    return flat


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20, help="under 10, caches are still filling")
    minutes = parser.parse_args().minutes
    port, site_metrics, server_metrics = free_ports(3)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(AgentsServer(folder, metrics_port=server_metrics))
        options = ["--port", port, "--data-dir", folder, "--metrics-port", site_metrics, "--no-browser"]
        site = stack.enter_context(Command("web", *options, env={"SEED_AGENT_SERVER_URL": server.url}))
        site.read_link()
        ports = {"site": site_metrics, "server": server_metrics}
        try:
            samples = asyncio.run(soak(f"http://127.0.0.1:{port}", server, ports, minutes * 60))
        finally:
            print(logs := site.stderr + server.command.stderr, file=sys.stderr)
    sys.exit(0 if stayed_flat(samples) and "Traceback" not in logs else 1)


if __name__ == "__main__":
    main()
