"""The `nearsight` command. Its modules import no numerics until a command runs."""

import os
import sys

from engine.errors import NearsightError
from nearsight.cli import asking, keeping, running, scoring
from nearsight.cli.app import app
from nearsight.cli.output import note, show_cursor

__all__ = ["app", "asking", "keeping", "main", "running", "scoring"]


def main() -> None:
    try:
        app(prog_name="nearsight")
    except NearsightError as error:
        note(str(error))
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == 130:  # Ctrl-C. Finished work is stored; kernels cannot be interrupted.
            show_cursor()
            note("Stopped. Run the command again to go on from here.")
            os._exit(130)
        raise
