"""Precision and recall of auto_extract, on model-labelled chat messages."""

import json
import re
from pathlib import Path

from holostore.text.durable import durable_sentences


def same(captured, labelled):
    """Labels and captures may end a clause in different places, so 60% of the longer one's words will do."""
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (captured, labelled))
    return len(first & second) >= 0.6 * max(len(first), len(second))


def main():
    for path in sorted(Path(__file__).with_name("capture").glob("*.jsonl")):
        cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        results = [(durable_sentences(case["message"]), case["durable"]) for case in cases]
        right = [any(same(got, want) for want in wanted) for found, wanted in results for got in found]
        caught = [any(same(got, want) for got in found) for found, wanted in results for want in wanted]
        precision, recall = sum(right) / len(right), sum(caught) / len(caught)
        print(f"{path.stem:12} {len(cases)} messages  precision {precision:.2f}  recall {recall:.2f}")


if __name__ == "__main__":
    main()
