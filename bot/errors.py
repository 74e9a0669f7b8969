"""Failures that a person can understand and fix."""


class ModgateError(Exception):
    """A failure that says, in a single line, what is wrong and what to do."""


class ModelUnavailableError(ModgateError):
    """The model gave no answer. Nothing was decided, so the item is tried again later."""


class SpendCapError(ModelUnavailableError):
    """Today's model budget is spent."""

    @classmethod
    def at(cls, cap: float) -> "SpendCapError":
        return cls(
            f"Today's model budget of ${cap:g} is spent. "
            "Wait until tomorrow, or raise model.daily_spend_cap."
        )


class RedditUnavailableError(ModgateError):
    """Reddit gave no usable answer. A write that ends this way may still have taken effect."""


class RedditBusyError(RedditUnavailableError):
    """Reddit refused the request unread, and asked us to wait."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RedditAccessError(ModgateError):
    """Reddit refuses the credentials, a scope or a permission. Trying again will not help."""


class RedditRejectedError(ModgateError):
    """Reddit understood this one request and turned it down, as for a locked thread."""


class StoreUnavailableError(ModgateError):
    """The database cannot be read or written, as when the disk is full."""
