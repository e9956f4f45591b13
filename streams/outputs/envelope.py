"""A level, from 0 to 1, that rises and falls at its own pace. Time is an argument."""

import math

STEP_S = 0.025
SETTLED = 0.004
TIME_CONSTANTS = 3  # An attack or release is 95% done in its stated time.


class Envelope:
    def __init__(self, attack: float, release: float, hold: float) -> None:
        self._attack, self._release, self._hold = attack, release, hold
        self.level = self.target = self._stepped_at = 0.0
        self._falls_at = math.inf

    @property
    def at_rest(self) -> bool:
        return self.level == self.target and self._falls_at == math.inf

    def jump(self, level: float) -> None:
        self.level = self.target = level
        self._falls_at = math.inf

    def aim(self, target: float, now: float) -> bool:
        """Returns whether it has stepped. A level that is already gliding waits for its next step."""
        gliding = self.level != self.target
        self.target, self._falls_at = target, math.inf
        if gliding and self._seconds():
            return False
        self._stepped_at = now - STEP_S
        self.step(now)
        return True

    def flash(self, height: float, now: float) -> bool:
        """As `aim`, and then back to 0. A lesser flash neither cuts a greater one short nor keeps it up."""
        if not height or height < max(self.level, self.target):
            return False
        stepped = self.aim(height, now)
        self._falls_at = now + self._attack + self._hold
        return stepped

    def step(self, now: float) -> bool:
        """Returns whether the level has changed."""
        before = self.level
        if now >= self._falls_at:
            self._glide(self._falls_at)
            self.target, self._falls_at = 0.0, math.inf
        self._glide(now)
        return self.level != before

    def _seconds(self) -> float:
        return self._attack if self.target > self.level else self._release

    def _glide(self, now: float) -> None:
        seconds, elapsed = self._seconds(), now - self._stepped_at
        left = (self.level - self.target) * math.exp(-TIME_CONSTANTS * elapsed / seconds) if seconds else 0.0
        self.level = self.target + left if abs(left) > SETTLED else self.target
        self._stepped_at = now
