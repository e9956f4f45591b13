"""An IDyOM study from files: the melodies to score, those to learn first, and the folds."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

import msgspec

from listener.errors import InputError
from listener.ppm.system import System
from trained.corpora import corpus
from trained.corpora.melodies import KeySource, Polyphony, read_melodies
from trained.studies import evaluation, provenance
from trained.studies.table import Table


class Experiment:
    def __init__(
        self,
        paths: Sequence[str],
        pretrain: Sequence[str],
        folds: int,
        system: System,
        polyphony: Polyphony,
        key: KeySource,
    ) -> None:
        if folds == 1 and not pretrain and system.configuration != "stm":
            raise InputError("one fold leaves nothing to train on; give music to pretrain on, or use more folds")
        if system.target == "sonority" and polyphony != "sonorities":
            raise InputError("the sonority target needs --polyphony sonorities")
        self.system = system
        self.files = corpus.find(paths)
        self.pretraining_files = _without(self.files, pretrain)
        self.tested = read_melodies(list(map(str, self.files)), polyphony, key)
        self.pretraining = (
            read_melodies(list(map(str, self.pretraining_files)), polyphony, key) if pretrain else corpus.Corpus()
        )
        self._folds = evaluation.folds_of(self.tested.items, folds)
        self._options: dict[str, Any] = {"folds": folds, "polyphony": polyphony, "key": key}

    def select_viewpoints(self, report: Callable[[tuple[str, ...], float], None]) -> None:
        self._options["selected_from"] = list(self.system.sources)
        self.system = evaluation.select_viewpoints(
            self.system, self.tested.items, self._folds, report, self.pretraining.items
        )

    def rows(self) -> Iterator[evaluation.Scored]:
        return evaluation.cross_validate(self.system, self.tested.items, self._folds, self.pretraining.items)

    def provenance(self) -> dict[str, Any]:
        return provenance.record(
            "evaluate",
            system=self.system,
            **self._options,
            inputs=provenance.checksums(self.files),
            pretraining=provenance.checksums(self.pretraining_files),
        )


def _without(tested: Sequence[Path], pretrain: Sequence[str]) -> list[Path]:
    """Stimuli often lie inside the corpus, and a model must not learn what it is to be tested on."""
    known = {path.resolve() for path in tested}
    others = [path for path in corpus.find(pretrain) if path.resolve() not in known]
    if pretrain and not others:
        raise InputError("found no music to pretrain on, other than the files to be scored")
    return others


def evaluate(
    *paths: str | Path,
    pretrain: str | Path | Sequence[str | Path] = (),
    folds: int = 10,
    viewpoints: str | Sequence[str] = "cpitch",
    polyphony: Polyphony = "voices",
    key: KeySource = "score",
    **system: Any,
) -> Table:
    """What `listener evaluate --csv` writes: a row for each note.

    Other keywords are the fields of `listener.ppm.system.System`, such as `configuration="ltm+"` or
    `stm={"escape": "c"}`.
    """
    if polyphony not in get_args(Polyphony) or key not in get_args(KeySource):
        raise InputError(f"polyphony is one of {get_args(Polyphony)}, and key one of {get_args(KeySource)}")
    sources = viewpoints.replace(",", " ").split() if isinstance(viewpoints, str) else list(viewpoints)
    first = [pretrain] if isinstance(pretrain, str | Path) else pretrain
    chosen = _system(system | {"sources": sources})
    experiment = Experiment(list(map(str, paths)), list(map(str, first)), folds, chosen, polyphony, key)
    return Table(evaluation.Scored._fields, experiment.rows(), experiment.provenance())


def _system(given: dict[str, Any]) -> System:
    """Each memory keeps its own defaults for whatever is not given."""
    defaults = msgspec.to_builtins(System())
    fields = msgspec.to_builtins(given)
    fields |= {memory: defaults[memory] | fields.get(memory, {}) for memory in ("ltm", "stm")}
    try:
        return msgspec.convert(fields, System)
    except msgspec.ValidationError as error:
        raise InputError(str(error)) from error
