"""Where Nearsight keeps its state."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    """`NEARSIGHT_HOME`, or else the user's data directory."""
    chosen = os.environ.get("NEARSIGHT_HOME") or user_data_path("nearsight", appauthor=False)
    return Path(chosen).expanduser().resolve()
