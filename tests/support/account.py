"""An account for code that drives a browser, and so cannot await."""

from seed_agents.accounts import paths
from seed_agents.client import AgentsClient
from seed_agents.protocol.words import key_from_words, new_words


class Account:
    """A new account, and a way to act as it on the product's server from a sync test."""

    def __init__(self, server_url, portal):
        self.words = new_words()
        self.key = key_from_words(self.words)
        self.id = self.key.account_id
        self.client = AgentsClient(server_url, self.key)
        self.run = portal.call
        """`account.run(async_function, *arguments)`, on the loop that `client` uses."""
        self.start = portal.start_task_soon
        """The same without waiting. It returns a future."""

    def send(self, action):
        return self.run(self.client.send, action)

    def sign_in(self, context, site_url):
        reply = context.request.post(
            site_url + paths.WORDS, form={"words": self.words}, headers={"Origin": site_url}
        )
        assert reply.ok, reply.text()
