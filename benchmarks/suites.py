"""Read a suite: the project's own format, or a public dataset as its authors publish it."""

import csv
import gzip
import json
from datetime import datetime
from pathlib import Path

FOLDER = Path(__file__).parent / "suites"
OWN = sorted(FOLDER.glob("*.jsonl"))


def read_suite(path):
    """A list of stores, in the format of suites/README.md."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        if path.suffix == ".json":
            return [_locomo(conversation) for conversation in json.load(file)]
        if path.suffix == ".txt":
            return [_sick(pair) for pair in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)]
        return [json.loads(line) for line in file if line.strip()]


def _locomo(sample):
    """Each turn is a fact. Adversarial questions, and those that cite no real turn, are left out."""
    chat, facts = sample["conversation"], []
    for session, turns in chat.items():
        if isinstance(turns, list):
            at = str(datetime.strptime(chat[f"{session}_date_time"], "%I:%M %p on %d %B, %Y"))
            facts += [{"key": t["dia_id"], "text": f"{t['speaker']}: {t['text']}", "at": at} for t in turns]
    keys = {fact["key"] for fact in facts}
    asked = [
        qa for qa in sample["qa"] if qa["category"] != 5 and qa["evidence"] and keys >= set(qa["evidence"])
    ]
    return {"facts": facts, "questions": [{"q": qa["question"], "want": qa["evidence"]} for qa in asked]}


def _sick(pair):
    facts = [{"key": key, "text": pair[f"sentence_{key}"]} for key in "AB"]
    return {"facts": facts, "conflicts": [["A", "B"]] * (pair["entailment_judgment"] == "CONTRADICTION")}
