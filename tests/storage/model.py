"""What must survive, in plain lists and sets. A tune is a tuple of pitches, and no two are alike."""

from listener import lessons

JOURNAL, SNAPSHOT, ONE_OR_OTHER, SERVICE = "journal", "snapshot", "one or the other", "running service"


def tunes_in(learnt):
    return [tuple(note[0] for note in piece) for piece in lessons.pieces(learnt, lessons.MELODY)]


class Model:
    def __init__(self):
        self.memory = {}
        """Each tune that was learnt, in order, and the places where it must be. With none, it may have been lost."""
        self.performances = {}
        """By title: the tune, and whether it must be in the journal."""
        self.checkpoints = {}
        self.learning = True
        """None if it was changed on a full disk with no reserve, so that a restart may find either."""

    def begin_memory(self, tunes):
        self.memory = {tune: {JOURNAL, SNAPSHOT} for tune in tunes}

    def keep_in(self, place, if_in=None):
        for places in self.memory.values():
            if if_in is None or if_in in places:
                places.add(place)

    def lose(self, place):
        for places in self.memory.values():
            places -= {place} if place == SERVICE else {place, ONE_OR_OTHER}
        if place == JOURNAL:
            self.performances = {title: (tune, False) for title, (tune, _) in self.performances.items()}

    def check_memory(self, found):
        """Nothing that must survive is missing, nothing else is there, and nothing is twice or out of order."""
        assert found == [tune for tune, places in self.memory.items() if places or tune in found], (found, self.memory)
        self.memory = {tune: self.memory[tune] for tune in found}

    def check_performances(self, found):
        expected = [title for title, (_, must) in self.performances.items() if must or title in found]
        assert found == expected, (found, self.performances)
