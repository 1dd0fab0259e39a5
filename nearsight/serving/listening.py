"""The server's socket."""

import errno
import os
import socket

from engine.errors import NearsightError

USUAL_PORTS = range(8501, 8601)


def listen(host: str, port: int | None) -> socket.socket:
    """Listen on `port` or, given none, on the first free one of the usual ports."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except (OSError, TypeError) as error:  # The latter is for a name that cannot be encoded.
            code = getattr(error, "errno", None) or 0
            if code != errno.EADDRINUSE:
                reason = os.strerror(code) if code > 0 else "No such host"
                raise NearsightError(
                    f"Cannot listen on {host}, port {number}: {reason}."
                ) from error
    busy = "The usual ports are" if port is None else f"Port {port} is"
    raise NearsightError(f"{busy} in use; choose another with --port.")
