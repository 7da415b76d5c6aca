"""Pictures on their way to a model."""

import base64
import json
import re
from io import BytesIO

import pytest
from PIL import Image

from seed_agents.protocol import actions as a
from seed_agents.server.runs.request import MOST_PICTURES
from tests.support.agents_server import message, refusal
from tests.support.model_server import HttpError
from tests.support.tool_calls import attach, message_with, picture, read


def seen_in(request):
    found = re.findall(r"data:image/\w+;base64,([^\"]+)", json.dumps(request.body))
    return [Image.open(BytesIO(base64.b64decode(data))) for data in found]


async def test_a_photo_arrives_upright_small_and_without_its_metadata(client, model, session_id):
    exif = Image.Exif()
    exif.update({0x0112: 6, 0x013B: "The photographer"})
    photo = await attach(client, session_id, "IMG_1.JPG", picture((4000, 2000), "JPEG", exif=exif))
    sticker = await attach(client, session_id, "pasted", picture(kind="WEBP"), "Image/WebP")
    broken = await attach(client, session_id, "broken.png", picture((99, 99))[:60])
    await client.send(message_with(session_id, photo, sticker, broken))
    seen = [(image.format, image.size, dict(image.getexif())) for image in seen_in(model.turns[0])]
    assert seen == [("JPEG", (784, 1568), {}), ("PNG", (8, 8), {})]
    assert "could not be opened" in str(model.turns[0].messages)


async def test_only_recent_pictures_are_sent_and_an_older_one_can_be_read(
    client, model, session_id, results_of
):
    first, *rest = [
        await attach(client, session_id, f"{width}.png", picture((width, 1)))
        for width in range(1, MOST_PICTURES + 2)
    ]
    await client.send(message_with(session_id, first))
    await client.send(message_with(session_id, *rest))
    assert [image.width for image in seen_in(model.turns[-1])] == list(range(2, MOST_PICTURES + 2))
    await results_of(read(f"attachment:{first.id}"))
    assert [image.width for image in seen_in(model.turns[-1])] == [*range(3, MOST_PICTURES + 2), 1]


async def test_reading_a_picture_in_memory_shows_it(client, model, agent_id, session_id, results_of):
    await client.send(a.WriteAgentMemoryFile(agent_id=agent_id, path="chart", content=picture((5, 3))))
    await results_of(read("~/memory/chart"))
    assert [image.size for image in seen_in(model.turns[-1])] == [(5, 3)]
    await client.send(a.DeleteAgentMemoryFile(agent_id=agent_id, path="chart"))
    await client.send(message(session_id, "And now?"))
    assert seen_in(model.turns[-1]) == []


@pytest.mark.parametrize(
    "objection",
    [HttpError(400, "messages[1].content must be a string"), HttpError(500, "image input is not supported")],
)
async def test_a_model_without_sight_is_told_of_the_file(client, model, session_id, objection):
    def blind(request):
        return "OK." if all(isinstance(each["content"], str) for each in request.messages) else objection

    model.default = blind
    await client.send(message_with(session_id, await attach(client, session_id, "bed.png", picture())))
    await client.send(message(session_id, "Never mind"))
    assert [len(seen_in(turn)) for turn in model.turns] == [1, 0, 0]
    assert all(text in model.turns[-1].messages[1]["content"] for text in ("bed.png", "cannot see it"))


async def test_another_failure_is_not_taken_for_a_lack_of_sight(client, model, session_id):
    model.script(*[HttpError(402, "No credit")] * 2)
    attached = await attach(client, session_id, "bed.png", picture())
    assert "out of credit" in (await refusal(client, message_with(session_id, attached))).message
    await client.send(a.RetrySession(session_id=session_id))
    assert len(seen_in(model.turns[-1])) == 1


async def test_a_picture_read_from_an_offset_is_still_a_picture(client, session_id, results_of):
    attached = await attach(client, session_id, "dot.png", picture())
    [result] = await results_of(read(f"attachment:{attached.id}", offset=10_000))
    assert result.output["image"] == f"attachment:{attached.id}"
