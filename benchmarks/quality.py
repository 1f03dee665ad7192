"""Score providers on suites, through their Hermes tools and prefetch. docs/benchmarks.md has the measures."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from providers import NAMES, fresh
from suites import OWN, read_suite


def f1(got, want):
    return 2 * len(got & want) / (len(got) + len(want)) if got or want else 1.0


def load(provider, store):
    """Add the facts and return each key's id. A refused fact gets an id that nothing matches."""
    ids = {fact["key"]: provider.add(fact["text"]) or f"refused {fact['key']}" for fact in store["facts"]}
    provider.set_dates({ids[fact["key"]]: fact["at"] for fact in store["facts"] if "at" in fact})
    return ids


def ask(provider, store, ids):
    openings = {fact["key"]: " ".join(fact["text"].split())[:200] for fact in store["facts"]}
    for question in store.get("questions", []):
        want, found = {ids[key] for key in question["want"]}, provider.search(question["q"])
        at_five = len(want & set(found[:5])) / len(want)
        yield "search@5", at_five
        yield f"search@5 {question.get('kind', '')}", at_five
        yield "search@10", len(want & set(found)) / len(want)
        if stale := {ids[key] for key in question.get("stale", [])}:
            yield "current", next((fact_id for fact_id in found if fact_id in want | stale), None) in want
        block = provider.prefetch(question["q"])
        yield "prefetch", fmean(openings[key] in " ".join(block.split()) for key in question["want"])
        yield "prefetch-chars", len(block)
    for message in store.get("quiet", []):
        yield "quiet", not provider.prefetch(message)


def traverse(provider, store, ids):
    for action, argument in (("probe", "entity"), ("reason", "entities")):
        for case in store.get(action + "s", []):
            got = provider.ids(action, limit=50, **{argument: case[argument]})
            yield action, f1(set(got), {ids[key] for key in case["want"]})


def audit(provider, store, ids):
    if "conflicts" not in store:
        return
    true, unsure = (
        {frozenset(map(ids.get, pair)) for pair in store.get(f, [])} for f in ("conflicts", "unsure")
    )
    reported, offset = set(), 0
    while offset is not None:
        reply = provider.act("contradict", limit=1000, offset=offset)
        reported |= {
            frozenset((p["fact_a"]["fact_id"], p["fact_b"]["fact_id"])) for p in reply.get("results", [])
        }
        offset = reply.get("next_offset")
    yield from (("conflict-precision", pair in true) for pair in reported - unsure)
    yield from (("conflict-recall", pair in reported) for pair in true)


def score(name, stores):
    samples = defaultdict(list)
    for store in stores:
        with fresh(name) as provider:
            ids = load(provider, store)
            for stage in (ask, traverse, audit):
                for measure, value in stage(provider, store, ids):
                    samples[measure].append(value)
    return {measure: fmean(values) for measure, values in samples.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", type=Path, default=OWN, help=".jsonl[.gz], LoCoMo's .json or SICK's .txt"
    )
    parser.add_argument("-p", "--providers", nargs="+", choices=NAMES, default=NAMES[:2])
    parser.add_argument("--kinds", action="store_true", help="also show search@5 for each kind of question")
    args = parser.parse_args()
    for suite in args.suites:
        results = [score(name, read_suite(suite)) for name in args.providers]
        print(f"\n{suite.name:30}", *(f"{name:>12}" for name in args.providers))
        for measure in sorted({m for result in results for m in result if args.kinds or " " not in m}):
            print(
                f"{measure:30}", *(f"{r[measure]:12.3f}" if measure in r else f"{'-':>12}" for r in results)
            )


if __name__ == "__main__":
    main()
