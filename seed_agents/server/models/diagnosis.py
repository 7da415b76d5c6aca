"""Turns whatever went wrong with a provider into a `ModelFailure`."""

import json
import re
import ssl
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2

from seed_agents.net import AddressError, AddressRefused, find_cause
from seed_agents.server.models.endpoint import Endpoint
from seed_agents.server.models.failure import ModelFailure, sign_in_again

IN_STREAM = 200
"""The status of an error that came inside a stream."""

_QUOTED_CHARACTERS = 400
_KEY_FRAGMENT = 8
_WEB_TOKEN = re.compile(r"\beyJ\S+")
_WRONG_KEY = re.compile(r"api[ _]key[ _](not valid|invalid|expired)|(incorrect|invalid) api key", re.I)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (balance|credits)", re.I)
_NO_TOOLS = re.compile(r"does not support tools|that support tool use|tool calling\W* is not supported", re.I)
_TOO_LONG = re.compile(
    r"context[ _](length|window|size)|prompt is too long|maximum prompt length|input token count", re.I
)


def diagnose(endpoint: Endpoint, error: Exception, model: str | None = None) -> ModelFailure:
    """SDKs wrap errors in layers of their own, so this looks for a known cause at any depth."""
    who = endpoint.label
    if failure := find_cause(error, ModelFailure):
        return ModelFailure(str(failure), failure.retryable, failure.retry_after)
    if refusal := find_cause(error, AddressRefused):
        return ModelFailure(f"{refusal} Use a public address, or ask the server's operator to allow it.")
    if find_cause(error, ssl.SSLCertVerificationError):
        return ModelFailure(f"The certificate of {who} is not trusted. To trust it, set SSL_CERT_FILE.")
    if find_cause(error, httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
        fix = "Check the server's network connection."
        if endpoint.kind.self_hosted:
            fix = f"Check that it is running, and that the base URL {endpoint.base_url} is right."
        return ModelFailure(f"Could not reach {who}. {find_cause(error, AddressError) or fix}", True)
    if find_cause(error, httpx2.TimeoutException, TimeoutError):
        return ModelFailure(f"{who} stopped responding. Try again.", True)
    if find_cause(error, httpx2.TransportError):
        return ModelFailure(f"The connection to {who} broke before its answer was complete. Try again.", True)
    body = getattr(error, "body", None)
    if status := getattr(error, "status_code", None):
        return http_failure(endpoint, status, getattr(error, "headers", None) or {}, body, model)
    if getattr(error, "in_stream", False):
        return http_failure(endpoint, IN_STREAM, {}, body or str(error), model)
    # By name, since importing pydantic-ai here would slow down listing models.
    if type(error).__name__ == "ModelEmptyResponseError":
        return unfinished(endpoint)
    if find_cause(error, json.JSONDecodeError, UnicodeDecodeError):
        return not_a_model_api(endpoint)
    return ModelFailure(f"The request to {who} failed.{_quote(endpoint, str(error) or type(error).__name__)}")


def failed_response(endpoint: Endpoint, response: httpx2.Response, model: str | None) -> ModelFailure:
    """What surrounds an `error` object is a gateway's summary, or an echo of the request."""
    body = _parsed(response.text)
    if isinstance(body, dict) and isinstance(body.get("error"), dict):
        body = body["error"]
    return http_failure(endpoint, response.status_code, response.headers, body, model)


def http_failure(
    endpoint: Endpoint, status: int, headers: Mapping[str, str], body: object, model: str | None
) -> ModelFailure:
    who, said, everything = endpoint.label, _quote(endpoint, body), str(body)
    if endpoint.subscription and (failure := _plan_failure(status, everything, said)):
        return failure
    if status == 401 or (status < 500 and _WRONG_KEY.search(everything)):
        problem = (
            "did not accept the API key. Replace it" if endpoint.api_key else "needs an API key. Add one"
        )
        return ModelFailure(f"{who} {problem} in the provider's settings.{said}")
    if status == 402 or _NO_CREDIT.search(everything):
        return ModelFailure(f"Your {who} account is out of credit. Add some, or use another provider.{said}")
    if _NO_TOOLS.search(everything):
        return ModelFailure(f"Agents need tools, and “{model}” cannot call them. Choose another model.{said}")
    if status == 403:
        return ModelFailure(f"{who} refused access. Check what the API key is allowed to use.{said}")
    if status == 404 and model and "model" in said.lower():
        return ModelFailure(f"{who} has no model “{model}”. Choose another model.{said}")
    if status in (404, 405):
        return not_a_model_api(endpoint, f"HTTP {status}")
    if status == 429:
        message = f"{who} is limiting requests (HTTP 429). Wait a moment, then try again.{said}"
        return ModelFailure(message, True, _retry_after(headers, everything))
    if status == 413 or _TOO_LONG.search(everything):
        return ModelFailure(f"This chat is too long for the model. Start a new one, or change model.{said}")
    if status == IN_STREAM:
        return ModelFailure(f"{who} had a problem of its own during the reply. Try again.{said}", True)
    if status >= 500 or status in (408, 409):
        message = f"{who} had a problem of its own (HTTP {status}). Try again shortly.{said}"
        return ModelFailure(message, True, _retry_after(headers, everything))
    return ModelFailure(f"{who} rejected the request (HTTP {status}). Check the model's settings.{said}")


def _plan_failure(status: int, body: str, said: str) -> ModelFailure | None:
    if status == 401:
        return sign_in_again()
    if "subscription_sharing_usage_limit_exceeded" in body:
        return ModelFailure(
            "This app has reached its limit on the ChatGPT plan. See Usage in ChatGPT's settings, "
            "or use another provider."
        )
    if status == 403 or "subscription_sharing_user_not_eligible" in body:
        return ModelFailure(f"This ChatGPT account cannot use its plan here. Use an API key instead.{said}")
    return None


def not_a_model_api(endpoint: Endpoint, answer: str = "something unreadable") -> ModelFailure:
    fix = "Check for a proxy or a network sign-in page in the way."
    if endpoint.kind.self_hosted:
        fix = f"Check the base URL, {endpoint.base_url}. Most end in /v1."
    return ModelFailure(f"{endpoint.label} answered with {answer}, not as a model API does. {fix}")


def unfinished(endpoint: Endpoint) -> ModelFailure:
    return ModelFailure(f"The reply from {endpoint.label} ended before it was complete. Try again.", True)


def without_key(endpoint: Endpoint, text: str) -> str:
    """Drops each word that holds part of the key: providers also echo keys cut, masked or escaped."""
    if endpoint.subscription:
        return _WEB_TOKEN.sub("[token]", text)
    key = endpoint.api_key
    if len(key) < _KEY_FRAGMENT:
        return re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", text) if key else text
    fragments = {key[start : start + _KEY_FRAGMENT] for start in range(len(key) - _KEY_FRAGMENT + 1)}

    def hide(match: re.Match[str]) -> str:
        word = match[0]
        pieces = (word[start : start + _KEY_FRAGMENT] for start in range(len(word)))
        return "[key]" if f"*{key[-4:]}" in word or not fragments.isdisjoint(pieces) else word

    return re.sub(r"\S+", hide, text.replace(key, "[key]"))


def _quote(endpoint: Endpoint, body: Any) -> str:
    """The provider's own words as a further sentence, or nothing."""
    body = _parsed(body)
    while body and isinstance(body, dict | list):
        if isinstance(body, list):
            body = body[0]
        else:
            body = next((body[name] for name in ("message", "error", "detail", "msg") if body.get(name)), "")
    text = " ".join(str(body or "").split())
    if not text or text.startswith("<"):
        return ""
    text = without_key(endpoint, text[: _QUOTED_CHARACTERS + len(endpoint.api_key)])
    return f" It said: {text[:_QUOTED_CHARACTERS]}"


def _parsed(body: Any) -> Any:
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            return json.loads(body)
    return body


def _retry_after(headers: Mapping[str, str], body: str) -> float | None:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError):
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    # Google gives the wait in the body.
    delay = re.search(r"retryDelay\W+(\d{1,9}(?:\.\d+)?)s", body)
    return float(delay[1]) if delay else None
