"""The `nearsight` command. Its modules import no numerics until a command runs."""

import os
import sys
from importlib import import_module
from pkgutil import iter_modules

from nearsight.cli.app import app
from nearsight.cli.output import note, show_cursor
from nearsight.errors import NearsightError

__all__ = ["app", "main"]

for _module in iter_modules(__path__):  # A command's module adds it to `app`.
    import_module(f"{__name__}.{_module.name}")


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
