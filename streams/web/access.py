"""Who may connect, and who may play."""

import ipaddress
import re
import secrets
import socket
from urllib.parse import parse_qs, urlsplit

from websockets.http11 import Request

from listener.errors import InputError
from streams.addresses import split_address
from streams.config import Config

PROXY_HEADER = re.compile(r"forwarded|^via$|-(real|client|connecting)-ip$|^x-original-|^cdn-loop$", re.IGNORECASE)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


def _origin(text: str) -> str:
    """As a browser would write it."""
    if text == "null":
        return text
    address = split_address(text, f"the origin {text!r}")
    if address.scheme not in ("http", "https"):
        raise InputError(f"the origin {text!r} must start with http:// or https://")
    return f"{address.scheme}://{address.netloc.lower()}".removesuffix({"http": ":80", "https": ":443"}[address.scheme])


class Access:
    def __init__(self, config: Config) -> None:
        self.open_to_network = not is_loopback(config.host)
        self._origins = set(map(_origin, config.allow_origins))
        self._names = {urlsplit(origin).hostname for origin in self._origins}
        # A page from elsewhere may come through a proxy, whose visitors can look just like this machine's programs.
        reachable = self.open_to_network or not all(is_loopback(name or "") for name in self._names)
        self.token = config.token or (secrets.token_urlsafe(16) if reachable else None)
        opened = config.mqtt and config.mqtt.input
        self.broker_may_play = self.token is None if opened is None else bool(opened)
        if self.open_to_network:
            name = socket.gethostname().lower()
            self._names |= {config.host.lower(), name, f"{name.partition('.')[0]}.local"}

    def refusal(self, request: Request, websocket: bool) -> str | None:
        """A foreign Host is a site that has pointed its own name at this machine; a foreign Origin, its page."""
        hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
        if len(hosts) != 1 or len(origins) > 1:
            return "a request needs one Host header and at most one Origin"
        name = self._host_name(request)
        if not (is_loopback(name) or (name and name in self._names) or (self.open_to_network and _address(name))):
            return f"the host name {hosts[0]!r:.100} is not ours; if it is, admit it with --allow-origin http(s)://NAME or allow_origins"
        origin = origins[0].lower() if origins and websocket else None
        if origin is not None and origin not in self._origins and origin.partition("://")[2] != hosts[0].lower():
            return f"pages from {origin!r:.100} are not admitted; if that site is yours, add --allow-origin {origin!r:.100} or allow_origins"
        return None

    def controls(self, request: Request) -> bool:
        """Without a token only this machine's own programs may play, and a proxy's visitors are not those."""
        if self.token is None:
            return is_loopback(self._host_name(request)) and not any(map(PROXY_HEADER.search, request.headers))
        offered = [header.removeprefix("Bearer ") for header in request.headers.get_all("Authorization")]
        offered += parse_qs(request.path.partition("?")[2]).get("token", [])
        return any(secrets.compare_digest(token.encode(errors="replace"), self.token.encode()) for token in offered[:2])

    @staticmethod
    def _host_name(request: Request) -> str:
        try:
            return urlsplit(f"//{request.headers['Host']}").hostname or ""
        except ValueError:
            return ""
