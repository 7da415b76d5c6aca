"""The one error this package raises."""


class ModelFailure(Exception):
    """Its text names the cause and the fix for the person chatting, and never holds their key."""

    def __init__(self, message: str, retryable: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retryable = retryable
        """Whether the same request might work later."""
        self.retry_after = retry_after
        """The seconds that the provider asked us to wait first."""


def sign_in_again() -> ModelFailure:
    return ModelFailure("The ChatGPT sign-in has expired. Open Model providers, and sign in again.")
