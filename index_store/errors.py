"""The store's exception types."""


class StoreError(Exception):
    """The store cannot do what was asked. The message says why, in a plain sentence."""


class DamageError(StoreError):
    """A signature file is damaged or missing. Removing its images also deletes a file."""
