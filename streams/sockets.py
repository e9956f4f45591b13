"""Binding ports."""

import errno
import os
import socket
import sys

from listener.errors import InputError


def most_open() -> int:
    """How many connections a server may hold. On Windows the loop stops dead when it has over 512 sockets in all."""
    return 450 if sys.platform == "win32" else 8000


def bind(host: str, port: int, kind: socket.SocketKind, option: str) -> list[socket.socket]:
    """`localhost` means both loopbacks, since senders disagree on which it is. Port 0 takes any free port."""
    bound: list[socket.socket] = []
    for address in ("127.0.0.1", "::1") if host == "localhost" else (host,):
        try:
            bound.append(_bound(address, bound[0].getsockname()[1] if bound else port, kind))
        except OSError as error:
            if bound and error.errno != errno.EADDRINUSE:
                break  # The machine has no IPv6.
            for earlier in bound:
                earlier.close()
            if error.errno == errno.EADDRINUSE:
                raise InputError(
                    f"port {port} is already in use: stop the other program, or choose another with {option}"
                ) from None
            raise InputError(f"cannot listen on {address} port {port}: {error.strerror}") from None
    return bound


def _bound(address: str, port: int, kind: socket.SocketKind) -> socket.socket:
    endpoint = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, kind)
    try:
        if kind == socket.SOCK_DGRAM:
            endpoint.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
        elif os.name == "posix":  # On Windows this option would let two services share the port.
            endpoint.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        endpoint.bind((address, port))
    except OSError:
        endpoint.close()
        raise
    return endpoint


def shown(endpoint: socket.socket) -> str:
    host, port = endpoint.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
