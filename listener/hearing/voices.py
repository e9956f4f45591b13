"""Which notes are melody, and which are bass."""

import itertools
import math
from collections.abc import Iterator

from listener.hearing.confidence import VOICES, Doubt
from listener.hearing.judge import Judge
from listener.hearing.keyboard import Keyboard, Press
from listener.hearing.lead import MelodyLead
from listener.hearing.networks import Networks
from listener.hearing.onset_cues import Cues
from listener.hearing.percepts import CERTAIN, Belief
from listener.hearing.picker import Picker
from listener.surprise import unfamiliar

SOLO_AFTER_ONSETS, SOLO_AFTER_S = 6, 2.5
MELODY_LOGIT = -0.35
LEGATO_OVERLAP_S = 0.12
RUN_STEP, RUN_GAP_S = 2, 0.015
BASS_REACH, BASS_REACH_PER_S, HIGHEST_BASS = 2.0, 20.0, 67
QUICK_S, QUICK_REACH_PER_S = 0.3, 2.0


def _is_run(presses: list[Press]) -> bool:
    """Whether an onset's notes, from the top down, are one line: steps that are struck in turn, and no chord."""
    return all(
        upper.pitch - lower.pitch <= RUN_STEP and abs(upper.time - lower.time) >= RUN_GAP_S
        for upper, lower in itertools.pairwise(presses)
    )


class Voices:
    def __init__(self, networks: Networks, texture: str, keyboard: Keyboard, lead: MelodyLead) -> None:
        self._picker, self._judge = Picker(networks.voices), Judge(networks.judge)
        self._doubts = {voice: Doubt(networks.confidence, voice, self._judge) for voice in VOICES}
        self._texture, self._keyboard, self._lead = texture, keyboard, lead
        self._accompanied_at, self._solo_onsets = -math.inf, SOLO_AFTER_ONSETS
        self._answered: Press | None = None
        self._previous: Press | None = None
        self._bass: Press | None = None
        self._low_at = -math.inf

    def answers_at_once(self, press: Press, gathered: list[Press]) -> bool:
        """Whether this note is melody whatever else may be struck with it."""
        if press.drum:
            return False
        if self._texture == "mono":
            return self._lead.named.channel is None or self._lead.allows(press)
        if self._texture == "poly" or not self._lead.allows(press) or not self._solo(press.time):
            return False
        if any(self._lead.allows(other) for other in gathered) or self._accompanied(press):
            return False
        self._answered = press
        return True

    def belief_at_once(self, press: Press) -> Belief:
        return CERTAIN if self._melody_is_plain() else self._doubts["melody"].belief(press, None, [], self._judge.heard)

    def choose(self, pitched: list[Press], time: float, cues: Cues) -> Iterator[tuple[str, Press, Belief]]:
        """The melody and bass notes of one onset, given from the top down."""
        if self._texture == "mono":
            return
        before = self._judge.heard
        judged = self._judge.weigh(pitched, time, cues, self._picker.logits(cues.notes, cues.pairs))
        logits = {press: logit for press, logit in zip(pitched, judged.logits.tolist(), strict=True) if not press.given}
        if not (presses := list(logits)):
            return

        def belief(voice: str, press: Press) -> Belief:
            rivals = [logit for other, logit in logits.items() if other is not press]
            doubted = self._doubts[voice].belief(press, logits[press], rivals, before)
            return doubted._replace(trust=unfamiliar(judged.agreement(pitched.index(press))))

        answered = self._answered if self._answered in logits else None
        melody = self._melody(presses, list(logits.values()))
        if melody and melody is not answered:
            yield "melody", melody, CERTAIN if self._melody_is_plain() else belief("melody", melody)
        melody, bass = melody or answered, None
        if (lowest := presses[-1]) is not melody and not (melody and _is_run(presses)):
            if self._is_bass(lowest):
                bass = self._bass = lowest
                yield "bass", bass, belief("bass", bass)
            self._low_at = lowest.time
        for doubt, taken in zip(self._doubts.values(), (melody, bass), strict=True):
            if taken:
                doubt.take(taken, logits[taken], before + 1 + pitched.index(taken))
        if melody:
            self._lead.found = self._judge.parts.credit(melody)

    def _melody_is_plain(self) -> bool:
        """Whether it was named, or is all that there has been."""
        named = self._lead.named
        return self._accompanied_at == -math.inf or named.channel is not None or named.part is not None

    def _solo(self, time: float) -> bool:
        return self._solo_onsets >= SOLO_AFTER_ONSETS and time - self._accompanied_at > SOLO_AFTER_S

    def _accompanied(self, press: Press) -> bool:
        """Whether it comes from another line than the last note, or an older key than the last is still held."""
        previous = self._previous
        if previous is None:
            return False
        if (previous.instrument, previous.part) != (press.instrument, press.part):
            return True
        return self._keyboard.down > 1 and any(
            held.time < previous.time < press.time - LEGATO_OVERLAP_S
            and held.fingers
            and held.promised
            and self._lead.allows(held)
            for held in self._keyboard.sounding.values()
        )

    def _melody(self, presses: list[Press], logits: list[float]) -> Press | None:
        candidates = [press for press in presses if self._lead.allows(press)]
        if not candidates:
            return None
        top = candidates[0]
        if not _is_run(candidates) or self._accompanied(top):
            self._accompanied_at, self._solo_onsets = top.time, 0
        opening, self._previous = self._previous is None, top
        self._solo_onsets += 1
        if opening or self._solo(top.time) or (top is self._answered and len(candidates) == 1):
            return top
        if self._lead.named.channel is not None or self._lead.named.part is not None:
            # On one staff, a chord struck under a held note is its accompaniment.
            held = (
                press
                for press in self._keyboard.sounding.values()
                if press.fingers and press.promised and self._lead.allows(press)
            )
            return None if len(candidates) > 1 and any(press.pitch > top.pitch for press in held) else top
        best = max(range(len(presses)), key=logits.__getitem__)
        return presses[best] if logits[best] > MELODY_LOGIT else None

    def _is_bass(self, press: Press) -> bool:
        """The lowest note, unless it lies too far above the last bass note to be its sequel, as in an Alberti figure."""
        if press.pitch > HIGHEST_BASS or any(
            held.pitch < press.pitch - 2 and held.fingers and held.promised and not held.drum and held is not self._bass
            for held in self._keyboard.sounding.values()
        ):
            return False
        if len(self._judge.parts) > 2:
            return self._judge.parts.is_lowest(press)
        last = self._bass
        if last is None or press.pitch <= last.pitch + BASS_REACH:
            return True
        # A walking bass may leap; a leap among quick notes is part of a broken chord.
        quick = press.time - self._low_at < QUICK_S
        return not (last.fingers and last.promised) and press.pitch <= last.pitch + BASS_REACH + (
            QUICK_REACH_PER_S if quick else BASS_REACH_PER_S
        ) * (press.time - last.time)
