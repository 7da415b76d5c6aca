"""Making triggers, firing them and looking at what they did."""

import httpx2

from seed_agents.protocol import actions as a
from seed_agents.protocol.frames import AccountChanged
from seed_agents.protocol.triggers import TriggerInput
from tests.support.agents_server import watching

WEBHOOK = {"type": "webhook"}
HOURLY = {"kind": "interval", "every": 1, "unit": "hours"}


def scheduled(**schedule):
    return {"type": "schedule", "schedule": schedule}


def weekly(time_of_day, timezone="Europe/Berlin", days=range(7)):
    return {"kind": "weekly", "daysOfWeek": list(days), "timeOfDay": time_of_day, "timezone": timezone}


def creating(agent_id, source=WEBHOOK, **fields):
    trigger = {"name": "Watering", "source": source, "prompt": "Check the list."} | fields
    return a.CreateAgentTrigger(agent_id=agent_id, trigger=TriggerInput.from_wire(trigger))


class Trigger:
    """One trigger, as a client sees it."""

    def __init__(self, client, reply):
        self.client, self.info, self.id = client, reply.trigger, reply.trigger.id
        self.secret = reply.webhook_secret
        self.url = f"{client.address.url}/agents/api/webhooks/{self.id}"

    @classmethod
    async def create(cls, client, *args, **fields):
        return cls(client, await client.send(creating(*args, **fields)))

    def patching(self, **patch):
        return a.UpdateAgentTrigger(trigger_id=self.id, patch=TriggerInput.from_wire(patch))

    async def update(self, **patch):
        return (await self.client.send(self.patching(**patch))).trigger

    async def get(self):
        return await self.client.send(a.GetAgentTrigger(trigger_id=self.id))

    async def post(self, payload=None, key=None, **options):
        options.setdefault("headers", {}).update({"Idempotency-Key": key} if key else {})
        async with httpx2.AsyncClient(verify=False, trust_env=False) as http:
            return await http.post(options.pop("url", f"{self.url}/{self.secret}"), json=payload, **options)

    async def fired(self, *statuses):
        """Waits for a history with these statuses, newest first."""
        return await self.until(lambda reply: tuple(firing.status for firing in reply.firings) == statuses)

    async def until(self, wanted):
        """Only hints make it look again."""
        async with watching(self.client, f"agents/{self.info.agent_id}") as watch:
            while True:
                if wanted(reply := await self.get()):
                    return reply
                await hinted(watch, "trigger-updated")


async def hinted(watch, reason):
    await watch.until(lambda frame: isinstance(frame, AccountChanged) and frame.value.reason == reason)
