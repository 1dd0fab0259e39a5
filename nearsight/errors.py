"""The exceptions that Nearsight raises on purpose. Each front end turns them into text once."""


class NearsightError(ValueError):
    """Something that the user can fix. The message is one plain sentence on what to change."""


class StoreError(NearsightError):
    """The store cannot do what was asked. Unlike a bad file, this is never skipped over."""


class DamageError(StoreError):
    """A signature file is damaged or missing. Removing its images also deletes a file."""
