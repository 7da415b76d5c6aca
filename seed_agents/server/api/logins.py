"""The actions of Sign in with ChatGPT."""

from seed_agents.protocol import actions as a
from seed_agents.protocol.errors import Refusal
from seed_agents.protocol.model import JsonMap
from seed_agents.server.api.call import Call
from seed_agents.server.chatgpt.logins import SECRET_NAME
from seed_agents.server.chatgpt.redirect import read_redirect
from seed_agents.server.store.rows import present


async def start(call: Call, action: a.StartProviderOAuth) -> JsonMap:
    if not call.server.settings.offers_chatgpt:
        raise Refusal("This server does not offer Sign in with ChatGPT. Use an API key.", 403)
    if action.provider_type.lower() != "openai":
        raise Refusal("Only OpenAI has a sign-in. Other providers take an API key.")
    login = await call.server.logins.start(call.account)
    call.server.warm_up("openai")
    return present(
        loginId=login.id, authUrl=login.auth_url, expiresAt=login.expires_at, listening=login.listening
    )


async def submit(call: Call, action: a.SubmitProviderOAuthCode) -> JsonMap:
    logins = call.server.logins
    await logins.submit(logins.find(call.account, action.login_id), read_redirect(action.code))
    return {}


async def status(call: Call, action: a.GetProviderOAuthStatus) -> JsonMap:
    login = call.server.logins.find(call.account, action.login_id)
    secret_name = SECRET_NAME if login.status == "completed" else None
    return present(loginId=login.id, status=login.status, secretName=secret_name, error=login.error)


async def cancel(call: Call, action: a.CancelProviderOAuth) -> JsonMap:
    logins = call.server.logins
    logins.cancel(logins.find(call.account, action.login_id))
    return {"loginId": action.login_id}
