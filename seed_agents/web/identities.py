"""The Accounts dialog's forms that carry a key or a picture."""

import asyncio

from starlette.datastructures import FormData, UploadFile
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from seed_agents.accounts import SignIns
from seed_agents.client import AgentsClient, Refusal
from seed_agents.protocol import actions as a
from seed_agents.protocol.ids import MAX_NAME_LENGTH
from seed_agents.protocol.keyfile import KeyFile, read_key_file
from seed_agents.protocol.words import key_from_words
from seed_agents.state import file_urls
from seed_agents.web.files import parameter, signed_route
from seed_agents.web.sign_in import MAX_BODY_BYTES, field_text, is_json

LARGEST_ICON_MIB = 5


def identity_routes(sign_ins: SignIns) -> list[Route]:
    # Opening a protected key file takes a core and up to 256 MiB.
    one_at_a_time = asyncio.Lock()

    async def import_key(request: Request, client: AgentsClient) -> Response:
        _check_length(request, MAX_BODY_BYTES, "That is too large to be recovery words or a key file.")
        async with request.form() as form:
            text, password, label = (
                await _secret_in(form),
                await field_text(form, "password"),
                await _label(form),
            )
        async with one_at_a_time:
            account = await asyncio.to_thread(_account_in, text, password)
        label = label or (account.name or "")[:MAX_NAME_LENGTH]
        await client.send(a.ImportSigningIdentity(seed=account.key.seed, label=label or None))
        return Response(status_code=204)

    return [
        signed_route(sign_ins, "POST", file_urls.IDENTITY_KEY, import_key),
        signed_route(sign_ins, "POST", file_urls.IDENTITY, _edit),
    ]


async def _edit(request: Request, client: AgentsClient) -> Response:
    _check_length(request, LARGEST_ICON_MIB << 20, f"An icon can be at most {LARGEST_ICON_MIB} MiB.")
    async with request.form() as form:
        label, file, icon = await _label(form), form.get("icon"), None
        if isinstance(file, UploadFile) and file.filename:
            icon = a.IconUpload(data=await file.read(), mime_type=file.content_type)
    if not label:
        raise Refusal("The account needs a name.")
    await client.send(a.UpdateSigningIdentity(name=parameter(request, "name"), label=label, icon=icon))
    return Response(status_code=204)


def _check_length(request: Request, most: int, otherwise: str) -> None:
    size = request.headers.get("content-length", "")
    if not size.isdecimal() or int(size) > most:
        raise Refusal(otherwise)


async def _label(form: FormData) -> str:
    return " ".join((await field_text(form, "label")).split())


async def _secret_in(form: FormData) -> str:
    given = [
        text for name in ("text", "file") if (text := (await field_text(form, name)).strip("\ufeff \t\r\n"))
    ]
    if len(given) != 1:
        raise Refusal(f"Give recovery words or a key file{', but not both' if given else ''}.")
    return given[0]


def _account_in(text: str, password: str) -> KeyFile:
    return read_key_file(text, password) if is_json(text) else KeyFile(key_from_words(text, password))
