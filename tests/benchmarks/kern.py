"""The notes read from each kern corpus, against a plain count of tokens: python -m tests.benchmarks.kern DATA"""

import re
import sys
from pathlib import Path

from listener import InputError
from trained.corpora import score_cache
from trained.parallel import in_parallel


def plain_count(text):
    """Tokens of **kern spines with a pitch, but no rests, grace notes or continuations of ties. It uses no library."""
    count, spines = 0, []
    for line in text.splitlines():
        tokens = [token for token in line.strip().split("\t") if token]
        if line.startswith("**") and "*+" not in spines:
            spines = tokens
        elif line.startswith("*"):
            spines = spines_after(spines, tokens)
        elif not line.startswith(("!", "=")):
            notes = " ".join(token for spine, token in zip(spines, tokens, strict=False) if spine == "**kern").split()
            count += sum(bool(re.search("[A-Ga-g]", note)) and not re.search(r"[rqQ_\]]", note) for note in notes)
    return count


def spines_after(spines, tokens):
    after, exchanged = [], []
    for index, (spine, token) in enumerate(zip(spines, tokens, strict=False)):
        if token == "*-" or (token == "*v" and index and tokens[index - 1] == "*v"):
            continue
        if token == "*x":
            exchanged.append(len(after))
        after += {"*^": [spine, spine], "*+": [spine, "*+"]}.get(token, [token if token.startswith("**") else spine])
    for left, right in zip(exchanged[::2], exchanged[1::2], strict=False):
        after[left], after[right] = after[right], after[left]
    return after + spines[len(tokens) :]


def compared(path):
    """The plain count, the notes read, and what the reader said of the file."""
    counted = plain_count(path.read_text(encoding="utf-8-sig", errors="replace"))
    try:
        pieces = score_cache.read(path)
    except InputError as error:
        return counted, 0, [str(error).removeprefix(f"{path}: ")]
    return counted, sum(len(piece.notes) for piece in pieces), [said for piece in pieces for said in piece.warnings]


def main(data):
    table, unexplained = [], 0
    for folder in sorted(data.iterdir()):
        paths = sorted(folder.rglob("*.krn"))
        results = list(in_parallel(compared, paths, folder.name))
        differing = [(path, *result) for path, result in zip(paths, results, strict=True) if result[0] != result[1]]
        for path, counted, read, causes in differing:
            print(f"{path.relative_to(data)}: {counted} counted, {read} read: {'; '.join(causes) or 'NO CAUSE GIVEN'}")
        silent = sum(not causes for *_, causes in differing)
        unexplained += silent
        if paths:
            totals = [sum(result[column] for result in results) for column in (0, 1)]
            table.append((folder.name, [len(paths), *totals, len(paths) - len(differing), len(differing) - silent]))
    print(
        "\n| Corpus | Files | Tokens | Notes read | Files that agree | Named with a cause |\n|---|---|---|---|---|---|"
    )
    for name, figures in table:
        print(f"| {name} | {' | '.join(f'{figure:,}' for figure in figures)} |")
    return 1 if unexplained else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
