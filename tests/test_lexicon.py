import importlib.util
import shutil
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path

import pytest

from holostore import lexicon
from holostore.lexicon import (
    ADJECTIVE,
    ADVERB,
    INFLECTED,
    MEDICINE,
    MOSTLY_VERB,
    NAME,
    NOUN,
    OCCUPATION,
    PAST,
    PLACE,
    VERB,
    embed,
    lookup,
    opposites,
    related,
    similarity,
)

DATA = Path(lexicon.__file__).with_name("english.lexicon")


def stem(word):
    return lookup(word).stem


def meaning(text):
    return embed(map(stem, text.split()))


@pytest.fixture(scope="module")
def stems():
    """Every stem, read as docs/lexicon.md describes."""
    data = DATA.read_bytes()
    _, _, _, stems_at, vectors_at = lexicon.HEADER.unpack_from(data)
    records = lexicon.STEM.iter_unpack(data[stems_at:vectors_at])
    return [data[at : at + length].decode() for at, length, *_ in records]


@pytest.mark.parametrize(
    "family",
    [
        "take takes took taken taking",
        "live lives lived living",
        "be is was were",
        "child children",
        "mouse mice",
        "favorite favourite favourites",
        "allergy allergic allergies",
        "adopt adopted adoption",
        "weigh weight",
        "retain retention",
        "vm vms",
    ],
)
def test_a_family_shares_one_stem(family):
    assert len({stem(word) for word in family.split()}) == 1


@pytest.mark.parametrize(
    "pair",
    [
        "universe university",
        "organ organic",
        "news new",
        "server serve",
        "evening even",
        "tyre tire",
        "ups up",
    ],
)
def test_false_friends_stay_apart(pair):
    first, second = pair.split()
    assert stem(first) != stem(second)


@pytest.mark.parametrize("word", ["b12", "hba1c", "k8s", "ipv6", "pihole", "wifi", "homeassistant", "the"])
def test_jargon_and_function_words_are_known(word):
    assert stem(word) == word


@pytest.mark.parametrize(
    "word", ["", "zzqxv", "Take", "café", "猫", "a\tb", "\n", "\ud800", "x" * 100_000], ids=len
)
def test_anything_else_is_unknown(word):
    assert (lookup(word), related(word), opposites(word), embed([word])) == (None, (), (), b"")


@pytest.mark.parametrize(
    "word, present, absent",
    [
        ("runs", VERB | MOSTLY_VERB | INFLECTED, PAST),
        ("took", VERB | MOSTLY_VERB | INFLECTED | PAST, NOUN),
        ("born", PAST, NAME),
        ("port", NOUN, MOSTLY_VERB | INFLECTED),
        ("backup", NOUN, MOSTLY_VERB),
        ("tall", ADJECTIVE, VERB),
        ("quickly", ADVERB, NOUN),
        ("london", NAME | PLACE, 0),
        ("maria", NAME, PLACE),
        ("grafana", NAME, PLACE),
        ("ibm", NAME, PLACE),
        ("monday", NOUN, NAME),
        ("in", 0, NAME | PLACE | NOUN),
        ("plumbers", OCCUPATION | INFLECTED, NAME),
        ("friend", NOUN, OCCUPATION),
        ("metformin", MEDICINE, NAME),
        ("medication", NOUN, MEDICINE),
    ],
)
def test_flags_describe_the_form(word, present, absent):
    assert lookup(word).flags & (present | absent) == present


def test_zipf_belongs_to_the_family():
    assert lookup("the").zipf > lookup("take").zipf == lookup("took").zipf > lookup("plumber").zipf


@pytest.mark.parametrize(
    "asked, stated",
    [
        ("blackout", "outage"),
        ("tall", "height"),
        ("son", "child"),
        ("meds", "metformin"),
        ("vaccine", "jab"),
        ("prawn", "shellfish"),
        ("monitoring", "grafana"),
        ("instrument", "violin"),
        ("job", "teacher"),
    ],
)
def test_a_question_word_leads_to_a_fact_word(asked, stated):
    assert stem(stated) in dict(related(stem(asked)))


@pytest.mark.parametrize("asked, stated", [("maria", "anna"), ("prawn", "prang"), ("two", "three")])
def test_names_numbers_and_look_alikes_lead_nowhere(asked, stated):
    assert stem(stated) not in dict(related(stem(asked)))


def test_a_sibling_is_weaker_than_a_synonym():
    strengths = dict(related("mother"))
    assert strengths.get("father", 0) < 0.5 < strengths["mom"]


@pytest.mark.parametrize("first, second", [("hot", "cold"), ("love", "hate"), ("open", "close")])
def test_opposites_go_both_ways(first, second):
    assert second in opposites(first)
    assert first in opposites(second)


def test_every_stem_is_its_own_stem(stems):
    for spelling in stems:
        word = lookup(spelling)
        assert word.stem == spelling
        assert 1 <= word.zipf <= 7


def test_related_stems_come_best_first(stems):
    for spelling in stems[::10]:
        links = dict(related(spelling))
        assert spelling not in links
        assert list(links.values()) == sorted(links.values(), reverse=True)
        assert all(0 < strength <= 1 for strength in links.values())


def test_texts_on_one_subject_are_closer():
    question = meaning("which pills do i take")
    assert similarity(question, meaning("metformin with breakfast")) > 0.3
    assert similarity(question, meaning("the router is in the garage")) < 0.2


def test_an_embedding_has_unit_length_however_long_the_text(stems):
    for text in (["the"], ["plumber"] * 50_000, stems):
        length = sum((value - 128) ** 2 for value in embed(text)) ** 0.5
        assert length == pytest.approx(127, abs=1.5)


def test_order_and_unknown_stems_do_not_matter():
    assert embed(["dog", "zzqxv", "garden"]) == embed(["garden", "dog"])


def test_function_words_hardly_count():
    assert similarity(meaning("the dog of a"), meaning("dog")) > 0.99


def test_nothing_is_like_an_empty_embedding():
    assert embed([]) == b""
    assert similarity(b"", meaning("dog")) == similarity(meaning("dog"), b"") == similarity(b"", b"") == 0.0


def test_threads_get_the_same_answers(stems):
    def read(spelling):
        return lookup(spelling), related(spelling), embed([spelling])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, stems[::10])) == [read(spelling) for spelling in stems[::10]]


def test_the_version_is_the_digest_of_a_file_within_its_budget():
    data = DATA.read_bytes()
    assert len(data) <= 6_000_000
    assert lexicon.version() == sha256(data[lexicon.HEADER.size :]).hexdigest()[:16]


@pytest.mark.parametrize("size", [0, 10, 100_000])
def test_a_cut_file_is_reported_at_first_use_and_not_at_import(tmp_path, size):
    (tmp_path / DATA.name).write_bytes(DATA.read_bytes()[:size])
    spec = importlib.util.spec_from_file_location("copy", shutil.copy(lexicon.__file__, tmp_path))
    copy = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(copy)
    with pytest.raises(OSError, match="Reinstall holostore"):
        copy.lookup("dog")
