"""How much of each cause is felt, where the notes were detected in sound and may not have been played."""

from listener.hearing.percepts import Attack
from listener.surprise import trusted

RECENT_SHARE = 0.3


class Doubt:
    def __init__(self) -> None:
        self._last = self._recent = 1.0

    def hear(self, attack: Attack, oddest: int) -> tuple[float, ...] | float:
        """The share for each of CAUSES. `oddest` is the pitch that was least expected."""
        if not attack.confidences and self._recent == 1:
            return 1.0
        chances = {pitch: attack.confidences.get(pitch, 1.0) for pitch in attack.pitches}
        onset = 1.0 if attack.drums else max(chances.values())
        classes = {pitch % 12: chance for pitch, chance in sorted(chances.items(), key=lambda note: note[1])}
        wait, self._last = min(onset, self._last), onset
        self._recent += RECENT_SHARE * (onset - self._recent)
        causes = chances.get(oddest, onset), min(classes.values(), default=1.0), onset, wait, 1.0
        return tuple(map(trusted, causes))

    @property
    def of_silence(self) -> float:
        """Noise that stops is no pause in the music."""
        return trusted(self._recent)
