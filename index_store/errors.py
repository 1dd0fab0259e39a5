"""The store's one exception type."""


class StoreError(Exception):
    """The store cannot do what was asked. The message says why, in a plain sentence."""
