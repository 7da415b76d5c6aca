"""A stand-in for OpenAI's side of Sign in with ChatGPT, after its docs and pydantic-ai's provider.

`chatgpt.new_person()` is the ChatGPT user who answers the consent page from then on. `person.model` is the
scripted model behind their plan.
"""

import hashlib
import json
import re
import time
from base64 import urlsafe_b64encode
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from seed_agents.protocol import actions as a
from seed_agents.protocol.records import ProviderConfig
from tests.support.loopback import LoopbackServer
from tests.support.model_script import PATIENCE, HttpError, RawResponse
from tests.support.model_server import scripted_model
from tests.support.model_wires import chatgpt_plan, new_id
from tests.support.product import free_ports

MODEL = "gpt-6.1-sol"
PLAN_SCOPE = "chatgpt.tokens.use.direct"
RESOURCE = "https://api.openai.com/v1"


def _base64(data):
    return urlsafe_b64encode(data).rstrip(b"=").decode()


def _web_token(**claims):
    return ".".join(_base64(json.dumps(part).encode()) for part in ({"alg": "RS256"}, claims, "signature"))


class Person:
    def __init__(self):
        self.model = scripted_model(wire=chatgpt_plan, names=[MODEL])
        self.consent = "all"
        """Or `identity`, to withhold the plan, or `none`."""
        self.lifetime = 3600
        self.id_claims = {}
        self.outage = False
        self.refresh_gate = None
        self.registrations, self.authorizations, self.issued = [], [], []
        self.access_tokens, self.refresh_token, self.refreshes = set(), None, 0

    def revoke(self):
        self.access_tokens.clear()
        self.refresh_token = None

    def grant(self, asked):
        access_token = _web_token(exp=time.time() + self.lifetime, jti=new_id(""))
        self.access_tokens.add(access_token)
        self.refresh_token = new_id("rt_")
        self.issued += [access_token, self.refresh_token]
        claims = {"iss": "https://auth.openai.com", "aud": [asked["client_id"]], "sub": "user-1"}
        claims |= {"exp": time.time() + 3600, "nonce": asked["nonce"]}
        return {
            "token_type": "Bearer",
            "access_token": access_token,
            "refresh_token": self.refresh_token,
            "expires_in": self.lifetime,
            "id_token": _web_token(**claims | self.id_claims),
            "scope": asked["scope"] if self.consent == "all" else asked["scope"].replace(PLAN_SCOPE, ""),
        }


class ChatGpt:
    def __init__(self):
        self._people, self._codes, self._grants = [], {}, {}
        self._api = scripted_model(wire=chatgpt_plan)
        self._api.answer = self._answer_as_the_tokens_owner
        self._server = LoopbackServer(_Handler)
        self._server.service = self

    def server_settings(self):
        return {
            "chatgpt_auth_url": f"http://{self._server.host}",
            "chatgpt_api_url": self._api.base_url,
            "chatgpt_callback_port": free_ports(1)[0],
        }

    def new_person(self):
        self._people.append(Person())
        return self._people[-1]

    def close(self):
        self._server.close()

    def authorize(self, asked):
        """Where the browser is sent once the person has answered."""
        person = self._people[-1]
        person.authorizations.append(asked)
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        assert (asked["resource"], asked["ext_agent_host_id"][:9]) == (RESOURCE, "urn:uuid:")
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/auth/callback", asked["redirect_uri"])
        answer = {"code": new_id("ac_"), "scope": asked["scope"], "state": asked["state"]}
        if person.consent == "none":
            answer = {"error": "access_denied", "state": asked["state"]}
        elif asked["client_id"] == "dynamic_agent_client":
            answer["client_id"] = new_id("oaiapp_")
            person.registrations.append(answer["client_id"])
        self._codes[answer.get("code")] = person, asked | answer
        return f"{asked['redirect_uri']}?{urlencode(answer)}"

    def token(self, form):
        if form["grant_type"] == "refresh_token":
            person, asked = self._grants[form["refresh_token"]]
            person.refreshes += 1
            if person.outage:
                return 503, {"error": "temporarily_unavailable"}
            if form["refresh_token"] != person.refresh_token:
                person.revoke()
                return 401, {"error": {"code": "refresh_token_reused", "message": "It was already used."}}
        else:
            person, asked = self._codes.pop(form["code"], (None, {}))
            challenge = _base64(hashlib.sha256(form["code_verifier"].encode()).digest())
            if (challenge, form["redirect_uri"]) != (asked.get("code_challenge"), asked.get("redirect_uri")):
                return 400, {"error": "invalid_grant"}
        if (form["client_id"], form["resource"]) != (asked["client_id"], RESOURCE):
            return 401, {"error": "invalid_client"}
        granted = person.grant(asked)
        self._grants[granted["refresh_token"]] = person, asked
        if gate := form["grant_type"] == "refresh_token" and person.refresh_gate:
            gate.reached.set()
            gate.released.result(PATIENCE)
        return 200, granted

    def _answer_as_the_tokens_owner(self, request):
        for person in self._people:
            if chatgpt_plan.key_of(request) in person.access_tokens:
                return person.model.answer(request)
        return RawResponse(chatgpt_plan.error_body(HttpError(401, code="token_expired")), 401)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/api/accounts/authorize":
            self.send_error(404)
            return
        self.send_response(302)
        self.send_header("Location", self.server.service.authorize(dict(parse_qsl(url.query))))
        self.end_headers()

    def do_POST(self):
        if self.path != "/api/accounts/oauth/token":
            self.send_error(404)
            return
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, body = self.server.service.token(form)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def visit(url):
    return httpx2.get(url, trust_env=False, verify=False, timeout=PATIENCE)


def approve(auth_url):
    """The address that the browser is sent back to."""
    return visit(auth_url).headers["location"]


async def start_login(client):
    return await client.send(a.StartProviderOAuth(provider_type="openai"))


async def status_of(client, login):
    return await client.send(a.GetProviderOAuthStatus(login_id=login.login_id))


def pasting(login, text):
    return a.SubmitProviderOAuthCode(login_id=login.login_id, code=text)


async def sign_in(client, provider_name):
    login = await start_login(client)
    await client.send(pasting(login, approve(login.auth_url)))
    secret_refs = {"oauth": (await status_of(client, login)).secret_name}
    config = ProviderConfig(type="openai", auth_mode="subscription", secret_refs=secret_refs)
    return (await client.send(a.SetModelProvider(name=provider_name, provider=config))).provider
