import socket
import time
import traceback
from email.utils import formatdate
from urllib.parse import quote

import pytest

from seed_agents.net import PUBLIC
from seed_agents.server.models import ModelFailure, connections, list_models, stream_reply
from tests.support.model_chat import KEY, ONE_OF_EACH_API, READ, STAND_INS, Chat
from tests.support.model_server import Gate, HttpError, RawResponse, Reply

every_api = pytest.mark.parametrize("provider", ONE_OF_EACH_API)
both_routes = pytest.mark.parametrize(
    "use", [Chat.reply, lambda chat: list_models(chat.endpoint)], ids=["reply", "list"]
)


async def failure(attempt, message, *, retryable=False):
    with pytest.raises(ModelFailure, match=message) as caught:
        await attempt
    assert caught.value.retryable is retryable
    return caught.value


def always(provider, step):
    return Chat(provider, default=step, listing=step)


@both_routes
@pytest.mark.parametrize("provider", STAND_INS)
async def test_a_wrong_key(provider, use):
    chat = Chat(provider, api_key="another")
    error = await failure(use(chat), "did not accept the API key")
    assert KEY not in "".join(traceback.format_exception(error))


@both_routes
async def test_a_missing_key(use):
    await failure(use(Chat("custom").using(api_key="")), "needs an API key")


@both_routes
@pytest.mark.parametrize("key", ["abc12", "Zx81/kQ+77mN4pLs=="])
async def test_the_key_is_hidden_however_it_is_echoed(use, key):
    echoes = [key, f"'{key}'", quote(key, safe="") if len(key) < 8 else f"{key[:9]}...", f"Bearer {key}"]
    chat = always("custom", HttpError(400, f"Bad header {' or '.join(echoes)} given"))
    chat.model.api_key = key
    error = await failure(use(chat.using(api_key=key)), r"Bad header \[key\] or .* given")
    assert key[:5] not in str(error)


@both_routes
async def test_the_cause_is_read_from_inside_a_gateways_wrapping(use):
    wrapped = (
        '{"message": "Bad Request", "error": {"message": "\\u0060tool calling\\u0060 is not supported"}}'
    )
    await failure(use(always("custom", RawResponse(wrapped, 400))), "Agents need tools.*`tool calling`")
    echoing = {"error": {"message": "Overloaded"}, "request": "What is my credit balance?"}
    await failure(use(always("custom", RawResponse(echoing, 503))), "Overloaded", retryable=True)


@every_api
async def test_a_wrong_model(provider):
    await failure(Chat(provider).reply(model="imaginary"), "has no model “imaginary”")


@both_routes
@every_api
async def test_nothing_is_listening(provider, use):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        chat = Chat(provider).using(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
        await failure(use(chat), "Could not reach", retryable=True)


@both_routes
@every_api
async def test_the_policy_refuses_the_address(provider, use):
    chat = Chat(provider).using(policy=PUBLIC)
    await failure(use(chat), "private or local address.*operator")
    assert chat.model.requests == []


@both_routes
@every_api
@pytest.mark.parametrize(
    ("step", "message"),
    [
        (RawResponse("<html>Sign in</html>", content_type="text/html"), "a web page"),
        (RawResponse("404 page not found", 404, "text/plain"), "HTTP 404, not as a model API"),
        (RawResponse("x", headers={"Content-Encoding": "gzip"}), "compression"),
        (HttpError(403, "Not in your region"), "refused access.*Not in your region"),
        (HttpError(400, "Unknown field"), r"rejected the request \(HTTP 400\).*Unknown field"),
    ],
)
async def test_answers_that_will_not_change(provider, use, step, message):
    await failure(use(always(provider, step)), message)


@both_routes
@pytest.mark.parametrize("body", ["Ollama is running", {"status": "ok"}, [1]])
async def test_some_other_service(use, body):
    await failure(use(always("custom", RawResponse(body))), "not as a model API does.*base URL")


@both_routes
@every_api
async def test_a_redirect_is_reported_and_not_followed(provider, use):
    other = Chat(provider).model
    chat = always(provider, RawResponse("", 307, headers={"Location": other.base_url}))
    await failure(use(chat), f"a redirect to {other.base_url}")
    assert other.requests == []


@both_routes
@every_api
@pytest.mark.parametrize(
    ("step", "message", "wait"),
    [
        (HttpError(429, "Slow down", {"Retry-After": "3"}), "limiting requests.*Slow down", 3),
        (HttpError(429, "Slow down", {"Retry-After": "nan"}), "limiting requests", None),
        (HttpError(529, "Overloaded"), "problem of its own.*Overloaded", None),
        (RawResponse("<html>Bad gateway</html>", 502, "text/html"), r"\(HTTP 502\)[^<]*$", None),
    ],
)
async def test_passing_trouble_is_left_to_the_caller_to_retry(provider, use, step, message, wait):
    chat = always(provider, step)
    assert (await failure(use(chat), message, retryable=True)).retry_after == wait
    assert len(chat.model.requests) == 1


async def test_a_wait_may_be_a_date_or_in_googles_details():
    dated = HttpError(503, headers={"Retry-After": formatdate(time.time() + 86_400, usegmt=True)})
    error = await failure(Chat("custom", dated).reply(), "HTTP 503", retryable=True)
    assert error.retry_after == pytest.approx(86_400, rel=0.1)

    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    body = {"error": {"code": 429, "message": "Quota", "status": "RESOURCE_EXHAUSTED", "details": details}}
    error = await failure(Chat("google", RawResponse(body, 429)).reply(), "limiting", retryable=True)
    assert error.retry_after == 37


@pytest.mark.parametrize(
    ("provider", "step", "message"),
    [
        ("openai", HttpError(429, "You exceeded your quota", code="insufficient_quota"), "out of credit"),
        ("anthropic", HttpError(400, "Your credit balance is too low"), "out of credit"),
        ("ollama", HttpError(400, "gemma:2b does not support tools"), "cannot call them"),
        ("deepseek", HttpError(402, "Insufficient Balance"), "out of credit"),
        ("xai", HttpError(400, "Incorrect API key provided: sk***Vc."), "did not accept the API key"),
        ("openai", HttpError(400, "Too much input", code="context_length_exceeded"), "too long"),
        ("anthropic", HttpError(400, "prompt is too long: 210000 tokens > 200000 maximum"), "too long"),
        ("google", HttpError(400, "The input token count (9) exceeds the maximum"), "too long"),
    ],
)
async def test_each_vendors_way_of_saying_it(provider, step, message):
    await failure(Chat(provider, step).reply(), message)


@every_api
@pytest.mark.parametrize("text", ["", "Half a rep"])
@pytest.mark.parametrize(
    ("ending", "message"), [("cut", "broke"), ("silence", "ended before"), ("error", "The model fell over")]
)
async def test_an_unfinished_stream_is_never_a_reply(provider, text, ending, message):
    await failure(Chat(provider, Reply(text, ending=ending)).reply(), message, retryable=True)


@every_api
async def test_a_stream_that_stalls(provider):
    chat = Chat(provider, Reply("Half a reply", gate=Gate(after=4))).using(silence_seconds=0.2)
    await failure(chat.reply(), "stopped responding", retryable=True)


@both_routes
@every_api
async def test_an_endless_answer_is_cut_off(provider, use, monkeypatch):
    monkeypatch.setattr(connections, "_MAX_STREAM_BYTES", 1 << 20)
    monkeypatch.setattr(connections, "_MAX_DOCUMENT_BYTES", 1 << 20)
    await failure(use(always(provider, RawResponse("data: " + "x" * (2 << 20)))), "more than 1 MB")


async def test_a_retry_from_an_error_handler_reports_its_own_cause():
    chat = Chat("custom", HttpError(429), HttpError(403))
    with pytest.raises(ModelFailure, match="refused access"):
        try:
            await chat.reply()
        except ModelFailure:
            await chat.reply()


async def test_a_fault_in_a_listener_is_not_blamed_on_the_provider():
    chat = Chat("custom")
    with pytest.raises(ZeroDivisionError):
        await stream_reply(chat.endpoint, chat.model.name, chat.messages, [READ], on_text=lambda _: 1 / 0)
