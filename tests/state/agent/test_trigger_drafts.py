from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest

from seed_agents.client.address import ServerAddress
from seed_agents.protocol.health import Health
from seed_agents.protocol.keys import KeyPair
from seed_agents.protocol.trigger_rules import FieldProblem
from seed_agents.protocol.triggers import TriggerInfo
from seed_agents.state.agent.triggers import views
from seed_agents.state.agent.triggers.drafts import draft_of, new_trigger, patch_of
from seed_agents_ui.triggers import TriggerDraft
from tests.support.triggers import HOURLY, WEBHOOK, scheduled, weekly

ID, OTHER = (KeyPair(bytes([n]) * 32).account_id for n in (0, 1))
NOW = 1_806_105_600_000  # 27 March 2027, 00:00 UTC
DRAFT = TriggerDraft(name="Watering", prompt="Look.", timezone="Europe/Berlin")


def trigger(source=WEBHOOK, **fields):
    usual = {"id": "t", "account": ID, "agentId": "g", "name": "Watering", "prompt": "Look."}
    return TriggerInfo.from_wire(usual | {"createdAt": NOW, "updatedAt": NOW, "source": source} | fields)


def edited(saved, **changes):
    return patch_of(saved, asdict(draft_of(saved)) | changes, list(changes), NOW).to_wire()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (scheduled(**HOURLY), "Every hour"),
        (scheduled(**weekly("08:15", days=[0, 2])), "Tue, Sun at 08:15 (Europe/Berlin)"),
        (
            scheduled(kind="once", runAt=NOW + 60_000, timezone="Asia/Seoul"),
            "On Sat 27 Mar 2027, 09:01 (Asia/Seoul)",
        ),
        (WEBHOOK, "When its webhook is called"),
        ({"type": "run-completed", "agentId": "g", "status": "failed"}, "When a run of Gardener fails"),
        ({"type": "user-mention", "mentionedAccounts": [ID, OTHER]}, "When one of 2 accounts is mentioned"),
        (
            {"type": "document-comment", "resource": f"hm://{ID}/a"},
            f"When someone comments on z6Mk…{ID[-6:]}/a",
        ),
        (
            {"type": "site-update", "resourcePrefix": f"hm://{ID}", "eventTypes": ["comment"]},
            f"When z6Mk…{ID[-6:]} changes",
        ),
    ],
)
def test_every_source_has_words_and_survives_the_form(source, words):
    saved = trigger(source)
    assert views.row_of("http://x", saved, {"g": "Gardener"}).summary == f"{words}, start a chat"
    assert new_trigger(draft_of(saved), NOW).source.to_wire() == source


@pytest.mark.parametrize(
    "continuation",
    [
        {"kind": "newThread", "systemPrompt": "Sort.", "includeAgentSystemPrompt": False, "tools": []},
        {"kind": "wake", "signal": "go", "runId": "r", "payload": {"n": None, "é": [0]}},
        {"kind": "tool", "tool": "read", "input": "$event", "onFailure": "thread", "tools": ["a", "b"]},
        {"kind": "script", "script": "export default 1\n", "input": False},
    ],
)
def test_every_continuation_survives_the_form(continuation):
    assert (
        new_trigger(draft_of(trigger(continuation=continuation)), NOW).continuation.to_wire() == continuation
    )


@pytest.mark.parametrize(
    "source",
    [
        {"type": "activity", "conditions": [{"id": "1", "source": {"type": "comment-reply"}}]},
        {"type": "site-update", "resourcePrefix": f"hm://{ID}", "eventTypes": ["citation"]},
        {"type": "user-mention", "mentionedAccounts": ["self"]},
        scheduled(**weekly("08:15"), timesOfDay=["08:15", "17:00"]),
        scheduled(kind="once", runAt=NOW - 1234),
    ],
)
def test_an_edit_leaves_alone_what_it_did_not_touch_or_does_not_know(source):
    saved = trigger(source, continuation={"kind": "app", "app": "x"})
    assert edited(saved, name="Other", prompt="New.") == {"name": "Other", "prompt": "New."}
    assert views.row_of("http://x", saved, {}).summary


def test_an_edited_part_keeps_its_unknown_fields():
    saved = trigger({"type": "run-completed", "newer": 1})
    assert edited(saved, status="failed") == {
        "source": {"type": "run-completed", "status": "failed", "newer": 1}
    }
    assert edited(saved, type="schedule", schedule="interval") == {"source": scheduled(**HOURLY)}


def test_pasted_lists_links_and_json_are_cleaned():
    accounts = f'\ufeff@{ID},\r\n\r\n https://seed.example/hm/{OTHER}?v=bafy; "{ID}"'
    pasted = {"type": "user-mention", "mentioned_accounts": accounts, "kind": "tool", "tool": " read "}
    made = new_trigger(replace(DRAFT, **pasted, input='\ufeff```json\r\n{"a": 1}\r\n```\r\n'), NOW)
    assert made.source.mentioned_accounts == [ID, OTHER]
    assert made.continuation.to_wire() == {"kind": "tool", "tool": "read", "input": {"a": 1}}


@pytest.mark.parametrize(
    ("field", "changes"),
    [
        ("name", {"name": " "}),
        ("prompt", {"prompt": "\n"}),
        ("days_of_week", {"days_of_week": ""}),
        ("every", {"schedule": "interval", "every": "1.5"}),
        ("run_at", {"schedule": "once"}),
        ("run_at", {"schedule": "once", "run_at": "2027-03-27T00:59"}),
        ("run_at", {"schedule": "once", "run_at": "0001-01-01T00:00"}),
        ("resource_prefix", {"type": "site-update"}),
        ("payload", {"kind": "wake", "signal": "x", "payload": "{“a”: 1}"}),
    ],
)
def test_a_problem_names_its_field(field, changes):
    with pytest.raises(FieldProblem) as caught:
        new_trigger(replace(DRAFT, **changes), NOW)
    assert caught.value.field == field


def test_the_preview_shows_the_wall_clock_across_a_change():
    daily = replace(DRAFT, days_of_week="0,1,2,3,4,5,6")
    for clock, shown in (("08:15", ["08:15"] * 3), ("02:30", ["02:30", "03:30", "02:30"])):
        times = views.preview_of(replace(daily, time_of_day=clock), None, NOW).times
        assert times[:3] == [
            f"{day} Mar 2027, {at}" for day, at in zip(("Sat 27", "Sun 28", "Mon 29"), shown, strict=True)
        ]


def test_the_preview_of_a_running_interval_is_the_servers():
    saved = trigger(scheduled(**HOURLY), nextFireAt=NOW + 600_000)
    draft = replace(draft_of(saved), timezone="UTC")
    assert views.preview_of(draft, saved, NOW).times[0].endswith("00:10")
    assert views.preview_of(replace(draft, every="2"), saved, NOW).times[0].endswith("02:00")


@pytest.mark.parametrize(
    ("url", "protocol", "no_webhooks", "no_code"),
    [
        ("https://a.example", 2, "", ""),
        ("http://a.example", 2, "https", ""),
        ("https://a.example", 1, "old", "old"),
    ],
)
def test_what_a_server_lacks_has_a_reason(url, protocol, no_webhooks, no_code):
    client = SimpleNamespace(address=ServerAddress(url))
    feed = SimpleNamespace(role="owner", client=client, health=Health(status="ok", protocol=protocol))
    offer = views.offer_of(feed, None, {}, [])
    for reason, word in ((offer.no_webhooks, no_webhooks), (offer.no_code, no_code)):
        assert word in reason and bool(word) == bool(reason)


def test_the_webhook_url_follows_the_mount_and_needs_https():
    assert views.webhook_of(ServerAddress("http://a.example"), "t", "s").url == ""
    mounted = views.webhook_of(ServerAddress("https://a.example/hm/api/agents"), "t/'", "s")
    assert mounted.url == "https://a.example/hm/api/agents/webhooks/t%2F%27/s"
