"""Rate limits."""


class Allowance:
    """A token bucket: `burst` at once, then `per_second`."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._left, self._time = burst, 0.0

    def spend(self, now: float, amount: float = 1) -> bool:
        self._left = min(self._burst, self._left + (now - self._time) * self._per_second)
        self._time = now
        if self._left < amount:
            return False
        self._left -= amount
        return True
