"""The server's socket."""

import errno
import socket

from nearsight.errors import NearsightError

USUAL_PORTS = range(8501, 8601)


def listen(host: str, port: int | None) -> socket.socket:
    """Listen on `port` or, given none, on the first free one of the usual ports."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in USUAL_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, number), family=family)
        except TypeError as error:  # The name cannot be encoded.
            raise NearsightError(f"Cannot listen on {host}: that is no host name.") from error
        except OSError as error:
            # Windows reserves ranges of ports, and denies access to them.
            reserved = port is None and isinstance(error, PermissionError)
            if error.errno != errno.EADDRINUSE and not reserved:
                reason = str(error.strerror).partition(" (")[0].rstrip(".")
                raise NearsightError(
                    f"Cannot listen on {host}, port {number}: {reason}."
                ) from error
    busy = "The usual ports are" if port is None else f"Port {port} is"
    raise NearsightError(f"{busy} in use; choose another with --port.")
