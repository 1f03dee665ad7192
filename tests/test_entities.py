import shutil
import subprocess

import pytest

from holostore import InputError

CHAIN = [
    "Lidarr runs on media-02",
    "media-02 is a guest of heron",
    "heron is plugged into the Eaton UPS",
    "Osric Vane installed the Eaton UPS",
    "Osric Vane lives in Tromsø",
]


def texts(hits):
    return [hit.fact.content for hit in hits]


def fill(store, contents):
    return [store.add(content).fact_id for content in contents]


def names(sql):
    return {name for (name,) in sql.execute("SELECT name FROM entities")}


@pytest.mark.parametrize(
    "content, expected",
    [
        ("Dr. Ingrid Halvorsen prescribed amlodipine", {"Ingrid Halvorsen", "amlodipine"}),
        ("Moved Lidarr to media-02 at 10.1.2.3", {"Lidarr", "media-02", "10.1.2.3"}),
        ("The NAS, hostname heron, is in the loft", {"NAS", "heron"}),
        ("heron runs borgmatic every Friday", {"heron", "borgmatic"}),
        ("Alerts are muted in June, and the user doesn't mind", set()),
        ("It's Osric's turn, isn't it", {"Osric"}),
        ("The laptop has 16 GB of RAM", set()),
        ("Ключи у соседки Марины", {"Марины"}),
        ("鍵は田中さんが持っている", {"田中"}),
    ],
)
def test_entities_are_names_and_not_fragments(store, sql, content, expected):
    store.add(content)
    assert names(sql) == expected


def test_spellings_of_a_name_are_one_entity(store, sql):
    contents = ["Pi-hole blocks adverts", "Restart pihole after updates", "The Pi Hole list is weekly"]
    fill(store, [*contents, "The hole in the pie dish is small"])
    assert len([name for name in names(sql) if "ole" in name]) == 1
    assert texts(store.probe("PIHOLE")) == contents[::-1]


@pytest.mark.parametrize(
    "contents, entity, expected",
    [
        (["node-01 is loud", "node-011 is new", "node-02 is quiet"], "node1", [0]),
        (["Osric Vane fixes bikes", "Osric is away in May"], "Osric Vane", [1, 0]),
        (["Osric Vane fixes bikes", "Osric Dunn sells eggs", "Osric is away"], "Osric Vane", [0]),
        (["The NAS, hostname heron, is in the loft", "heron has six bays"], "the NAS", [1, 0]),
        (["Robert (aka Bobcat) has the van", "Bobcat owes us a pint"], "Robert", [1, 0]),
        (["Ключи у Марины", "Марина любит чай"], "Марина", [1, 0]),
        (["王芳喜欢喝茶", "李明喜欢咖啡"], "王芳", [0]),
        (["Osric has the van"], "Zebedee", []),
    ],
)
def test_probe_finds_every_fact_about_an_entity_and_no_other(store, contents, entity, expected):
    fill(store, contents)
    assert texts(store.probe(entity)) == [contents[at] for at in expected]


def test_an_alias_goes_with_the_fact_that_gave_it(store):
    naming, _ = fill(store, ["The NAS, hostname heron, is in the loft", "heron has six bays"])
    store.retire(naming)
    assert store.probe("NAS") == []


def test_the_user_can_set_aliases_that_search_probe_and_reason_follow(store, sql):
    fill(store, ["Lidarr runs on media-02", "The Jukebox is plugged into the Eaton UPS"])
    store.alias("media-02", ["Jukebox"])
    assert len(store.probe("jukebox")) == len(store.search("jukebox")) == 2
    assert len(store.reason(["Lidarr", "Eaton UPS"])) == 2
    sql.execute("UPDATE entities SET aliases = '' WHERE name = 'media-02'")
    assert store.reason(["Lidarr", "Eaton UPS"]) == []
    with pytest.raises(InputError, match="No fact names Zebedee"):
        store.alias("Zebedee", ["Zeb"])


def test_a_link_made_in_the_shell_counts_and_outlasts_a_rewording(store, sql):
    [fact_id] = fill(store, ["The warranty ends in 2029"])
    sql.execute("INSERT INTO entities (name) VALUES ('Heat Pump')")
    sql.execute("INSERT INTO fact_entities SELECT ?, entity_id FROM entities", (fact_id,))
    store.update(fact_id, "The warranty ends in 2030")
    assert texts(store.probe("heat pump")) == ["The warranty ends in 2030"]
    store.retire(fact_id)
    assert names(sql) == set()


def test_related_gives_the_facts_one_link_out(store):
    fill(store, CHAIN)
    assert [(hit.via, hit.fact.content) for hit in store.related("Lidarr")] == [("media-02", CHAIN[1])]


@pytest.mark.parametrize(
    "entities, expected",
    [
        (["media-02", "Lidarr"], [("", 0)]),
        (["Lidarr", "heron"], [("", 0), ("media-02", 1)]),
        (["Osric Vane", "Lidarr"], [("", 3), ("Eaton UPS", 2), ("heron", 1), ("media-02", 0)]),
        (["Lidarr", "Tromsø"], []),  # five facts apart
        (["Lidarr", "media-02", "heron"], [("", 0), ("media-02", 1)]),
        (["Lidarr", "Zebedee"], []),
    ],
)
def test_reason_gives_the_chain_in_order_with_each_link(store, entities, expected):
    fill(store, CHAIN)
    assert [(hit.via, hit.fact.content) for hit in store.reason(entities)] == [
        (via, CHAIN[n]) for via, n in expected
    ]


@pytest.mark.parametrize(
    "contents",
    [
        ["The user met Ingrid", "The user owes Osric"],
        ["User likes Ingrid", "User's brother is Osric"],
        ["Ingrid painted the kitchen", "The kitchen is where Osric reads"],
        ["Ingrid comes on Monday in June", "Osric leaves on Monday in June"],
        ["Ingrid has 16 GB of RAM", "Osric has 16 GB of RAM"],
        ["Ingrid prints via USB", "Osric keeps photos on a USB drive"],
        ["Stugan är gul och Ingrid bor där", "Bilen är röd och Osric kör den"],
    ],
)
def test_reason_does_not_link_through_the_user_or_a_common_word(store, contents):
    fill(store, contents)
    assert store.reason(["Ingrid", "Osric"]) == []


def test_reason_finds_an_old_chain_between_much_named_entities(store, sql):
    fill(store, CHAIN[:2])
    rows = [(f"{name} logged error {n}",) for n in range(150) for name in ("Lidarr", "heron")]
    sql.executemany("INSERT INTO facts (content) VALUES (?)", rows)
    assert texts(store.reason(["Lidarr", "heron"])) == CHAIN[:2]


def test_reason_prefers_a_chain_that_still_holds(store):
    hosts = ["media-01 is a guest of heron", "media-02 is a guest of heron"]
    fill(store, [*hosts, "Lidarr runs on media-01", "Lidarr now runs on media-02"])
    assert texts(store.reason(["Lidarr", "heron"])) == ["Lidarr now runs on media-02", hosts[1]]


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
@pytest.mark.parametrize("entity, edges", [("", 6), ("Lidarr", 2)])
def test_graphviz_reads_the_graph(store, entity, edges):
    fill(store, [*CHAIN, 'Ingrid wrote "x\\" ]; <b> & \x1b to Zebedee'])
    drawn = subprocess.run(
        ["dot", "-Tplain"], input=store.graph(entity), capture_output=True, text=True, check=True
    )
    assert (drawn.stderr, drawn.stdout.count("\nedge ")) == ("", edges)


def test_a_replacing_fact_inherits_an_alias_until_the_old_one_is_erased(store, path):
    [naming] = fill(store, ["The jukebox, hostname heron, is at 10.0.0.5"])
    store.add("heron is at 10.0.0.9", replaces=naming)
    store.reindex()
    assert texts(store.probe("jukebox")) == ["heron is at 10.0.0.9"]
    store.remove(naming)
    store.close()
    assert b"jukebox" not in path.read_bytes()


def test_a_word_made_an_entity_is_let_go_by_a_fact_that_loses_it(store):
    first, _ = fill(store, ["The mower is in the garage", "The garage has a red door"])
    store.alias("garage", ["workshop"])
    store.update(first, "Ingrid feeds the cat")
    assert texts(store.probe("workshop")) == ["The garage has a red door"]
