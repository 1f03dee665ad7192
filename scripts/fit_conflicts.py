"""Refit holostore/conflicts/weights.py from benchmarks/suites and the rows of tests/test_conflict_rules.py.

    python scripts/fit_conflicts.py

It prints precision and recall on stores that were left out of the fit. See docs/conflicts.md.
"""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

import test_conflict_rules as cases  # type: ignore[import-not-found]  # noqa: E402

from holostore.conflicts import read_claim  # noqa: E402
from holostore.conflicts.clashes import Clash, clashes  # noqa: E402

PRECISION = 0.92  # the features were chosen on these same stores, so new ones will score lower
FOLDS = 6
SHRINK = 0.3  # pulls each weight towards zero
COMPARED_PER_KEY = 12
IN_FAVOUR = (
    "alike, change, contained, ends a name, identical, names old value, object shared, related, same link, "
    "same value, shared"
).split(", ")
KINDS = ("value", "denial", "replacement", "rival")  # each has a starting weight, of either sign

Weights = dict[str, float]


class Pair(NamedTuple):
    store: int  # -1 for a test row
    is_conflict: bool
    clashes: list[Clash]
    texts: tuple[str, str]


def pairs_of(number: int, store: dict[str, Any]) -> list[Pair]:
    """Every conflict of a store, and every other pair that its keys bring together and that clashes."""
    true, unsure = ({frozenset(pair) for pair in store.get(field, [])} for field in ("conflicts", "unsure"))
    facts = sorted(store["facts"], key=lambda fact: fact.get("at", "9"))
    claims = [read_claim(fact["text"]) for fact in facts]
    holders: dict[str, list[int]] = defaultdict(list)
    pairs = []
    for n, newer in enumerate(facts):
        compared = {m for key in claims[n].keys for m in holders[key][-COMPARED_PER_KEY:]}
        for m, older in enumerate(facts[:n]):
            both = frozenset((older["key"], newer["key"]))
            found = list(clashes(claims[m], claims[n])) if m in compared else []
            if both in true or (found and both not in unsure):
                pairs.append(Pair(number, both in true, found, (older["text"], newer["text"])))
        for key in claims[n].keys:
            holders[key].append(n)
    return pairs


def case_pairs() -> list[Pair]:
    labelled = [(True, row[0], row[1]) for row in cases.CONFLICTS + cases.rows(cases.REWORDED)]
    labelled += [(False, a, b) for a, b in cases.rows(cases.NEAR_MISSES)]
    for a, b in cases.rows(cases.COMPATIBLE) + cases.rows(cases.RESTATED):
        labelled += [(False, a, b), (False, b, a)]
    return [Pair(-1, label, list(clashes(read_claim(a), read_claim(b))), (a, b)) for label, a, b in labelled]


def log_odds(clash: Clash, weights: Weights) -> float:
    if not clash.features:
        return math.inf
    return sum(weights.get(name, 0.0) * x for name, x in clash.features.items())


def fit(pairs: list[Pair]) -> Weights:
    """A label is of a pair, so each round takes a conflict's likeliest clash as the one meant."""
    weights: Weights = {}
    for _ in range(3):
        samples = []
        for pair in pairs:
            found = pair.clashes
            if pair.is_conflict and weights:
                found = sorted(found, key=lambda clash: log_odds(clash, weights))[-1:]
            samples += [(clash, pair) for clash in found if clash.features]
        _descend(samples, weights)
    return weights


def _descend(samples: list[tuple[Clash, Pair]], weights: Weights) -> None:
    """Penalised logistic regression, by a Newton step on one weight at a time."""
    columns = defaultdict(list)
    for n, (clash, pair) in enumerate(samples):
        for name, x in clash.features.items():
            if x:
                columns[name].append((n, x, pair.is_conflict))
    odds = [log_odds(clash, weights) for clash, _ in samples]
    for _ in range(40):
        for name, column in columns.items():
            weight = weights.get(name, 0.0)
            slope, curve = SHRINK * weight, SHRINK
            for n, x, label in column:
                chance = 1 / (1 + math.exp(-odds[n]))
                slope += (chance - label) * x
                curve += chance * (1 - chance) * x * x
            step = max(-1.0, min(1.0, slope / curve))
            if name not in KINDS:  # the sign is known, and a fit that reverses it has only learned the suites
                step = min(step, weight) if name in IN_FAVOUR else max(step, weight)
            weights[name] = weight - step
            for n, x, _ in column:
                odds[n] -= step * x


def held_out(pairs: list[Pair]) -> list[tuple[float, Pair]]:
    """The score of each pair from a store, under weights that were fitted without that store. Best first."""
    scored = []
    for fold in range(FOLDS):
        tested = [pair for pair in pairs if pair.store >= 0 and pair.store % FOLDS == fold]
        weights = fit([pair for pair in pairs if pair.store < 0 or pair.store % FOLDS != fold])
        scored += [(max([log_odds(c, weights) for c in p.clashes], default=-math.inf), p) for p in tested]
    return sorted(scored, key=lambda entry: -entry[0])


def cut(scored: list[tuple[float, Pair]]) -> tuple[float, float, float]:
    """The lowest threshold that keeps PRECISION, with its precision and recall."""
    conflicts, right, best = sum(pair.is_conflict for _, pair in scored), 0, (0.0, 0.0, 0.0)
    for count, (score, pair) in enumerate(scored, 1):
        right += pair.is_conflict
        if pair.is_conflict and math.isfinite(score) and right / count >= PRECISION:
            best = (score, right / count, right / conflicts)
    return best


def write(pairs: list[Pair], threshold: float) -> None:
    ranked = sorted(fit(pairs).items(), key=lambda entry: (-round(entry[1], 2), entry[0]))
    rows = [f'    "{name}": {weight:.2f},' for name, weight in ranked]
    lines = [
        '"""What each feature adds to the log-odds of a conflict. Written by scripts/fit_conflicts.py."""',
        f"\nTHRESHOLD = {threshold:.2f}\n\nWEIGHTS = {{",
    ]
    (ROOT / "holostore/conflicts/weights.py").write_text("\n".join([*lines, *rows, "}\n"]), encoding="utf-8")


def read_pairs() -> list[Pair]:
    paths = sorted(path for path in (ROOT / "benchmarks/suites").glob("*.jsonl") if path.stem != "unseen")
    stores = [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
    labelled = [store for store in stores if "conflicts" in store]
    return [pair for n, store in enumerate(labelled) for pair in pairs_of(n, store)] + case_pairs()


def main() -> None:
    pairs = read_pairs()
    threshold, precision, recall = cut(held_out(pairs))
    write(pairs, threshold)
    print(f"Held-out stores: precision {precision:.2f}, recall {recall:.2f}, at threshold {threshold:.2f}")


if __name__ == "__main__":
    main()
