"""What one sender has set on its sixteen channels, and whether it releases its notes."""

from collections import Counter

from listener.events import Control

DATA_ENTRY, NRPN_LOW, NRPN_HIGH, RPN_LOW, RPN_HIGH = 6, 98, 99, 100, 101
MPE_ZONE_RPN, NO_PARAMETER = [0, 6], (127, 127)


class Channels:
    def __init__(self, mpe: bool) -> None:
        self.masters = dict.fromkeys(range(1, 17), 1) if mpe else {}
        """For each channel in an MPE zone, the zone's master channel."""
        self.sustained: set[int] = set()
        self.sends_releases = False
        self._parameters: dict[int, list[int]] = {}

    def set_parameter(self, control: Control) -> None:
        parameter = self._parameters.setdefault(control.channel, [*NO_PARAMETER])
        if control.number in (RPN_HIGH, RPN_LOW):
            parameter[control.number == RPN_LOW] = control.value
        elif control.number in (NRPN_HIGH, NRPN_LOW):
            parameter[:] = NO_PARAMETER
        elif control.number == DATA_ENTRY and parameter == MPE_ZONE_RPN and control.channel in (1, 16):
            self._set_zone(control.channel, min(control.value, 15))

    def zones(self, sender: str) -> list[Control]:
        """The messages that set up its MPE zones."""
        sizes = Counter(self.masters.values())
        return [
            Control(number, value, master, sender=sender)
            for master, size in sizes.items()
            for number, value in ((RPN_HIGH, MPE_ZONE_RPN[0]), (RPN_LOW, MPE_ZONE_RPN[1]), (DATA_ENTRY, size - 1))
        ]

    def _set_zone(self, master: int, members: int) -> None:
        zone = range(1, 2 + members) if master == 1 else range(16 - members, 17)
        self.masters = {channel: other for channel, other in self.masters.items() if other != master}
        self.masters |= dict.fromkeys(zone if members else (), master)
