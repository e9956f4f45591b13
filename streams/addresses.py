"""Hosts, topics and OSC addresses, as settings give them."""

from typing import Annotated
from urllib.parse import SplitResult, urlsplit

from msgspec import Meta

from listener.errors import InputError

Topic = Annotated[str, Meta(pattern=r"^[^+#\x00$][^+#\x00]*$", max_length=200)]
OscAddress = Annotated[str, Meta(pattern=r"^/[!-~]*$", max_length=200)]


def split_address(text: str, what: str) -> SplitResult:
    """The error never repeats the text, which may hold a password."""
    try:
        address = urlsplit(text if "//" in text else f"//{text}")
        if (
            address.hostname
            and address.hostname.encode("idna")
            and address.port != 0
            and "@" not in address.path + address.query + address.fragment
        ):
            return address
    except ValueError:
        pass
    raise InputError(f"{what} is not a usable host and port")
