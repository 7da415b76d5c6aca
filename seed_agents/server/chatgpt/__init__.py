"""Sign in with ChatGPT: an account's own plan pays for its OpenAI models, in place of an API key."""
