"""The peer: a chat as Chainlit's guide to streaming writes one. It runs in Chainlit's own environment."""

import json
import os
from pathlib import Path

import chainlit as cl
from openai import AsyncOpenAI

client = AsyncOpenAI(base_url=os.environ["MODEL_URL"], api_key="none")


@cl.on_chat_start
async def show_history() -> None:
    """In one frame, which is how Chainlit resumes a stored thread."""
    messages = json.loads(Path("history.json").read_text())  # noqa: ASYNC240
    steps = [
        {"id": f"m{n}", "name": role, "type": f"{role}_message", "output": text, "createdAt": "2026-01-01"}
        for n, (role, text) in enumerate(messages)
    ]
    if steps:
        thread = {"id": cl.context.session.thread_id, "steps": steps, "elements": [], "metadata": {}}
        await cl.context.emitter.resume_thread(thread)


@cl.on_message
async def answer(message: cl.Message) -> None:
    reply, asked = cl.Message(""), [{"role": "user", "content": message.content}]
    async for part in await client.chat.completions.create(model="scripted", messages=asked, stream=True):
        if part.choices and (token := part.choices[0].delta.content):
            await reply.stream_token(token)
    await reply.send()
