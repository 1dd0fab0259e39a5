"""The one exception type for faults that a user can fix."""


class NearsightError(ValueError):
    """The input is at fault. The message is one plain sentence that says what to change."""
