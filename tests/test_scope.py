"""Which store a gateway chat gets."""

import json

import pytest
from hermes_chat import settings

SECRET = "Ansel takes 20 mg of lisinopril"


def dm(user, platform="telegram", **more):
    return {"platform": platform, "user_id": user, "chat_id": user, "chat_type": "dm"} | more


def group(chat_id, user="101", **more):
    return dm(user, chat_id=chat_id, chat_type="group") | more


@pytest.fixture(autouse=True)
def owners_fact(store, monkeypatch):
    store.add(SECRET)
    for prefix in "GATEWAY TELEGRAM DISCORD SLACK SIGNAL WHATSAPP MATRIX EMAIL QQ IRC".split():
        for suffix in ("ALLOWED_USERS", "ALLOW_ALL_USERS", "ALLOWED_ROLES"):
            monkeypatch.delenv(f"{prefix}_{suffix}", raising=False)


@pytest.fixture
def is_owner(provider):
    def check(identity, config=None):
        reply = provider(config, **identity).act("search", query="lisinopril")
        return [row["content"] for row in reply["results"]] == [SECRET]

    return check


def pair(home, platform, *users):
    folder = home / "platforms" / "pairing"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{platform}-approved.json").write_text(json.dumps({user: {} for user in users}))


def test_one_user_cannot_read_change_rate_or_remove_anothers_fact(provider):
    first, second = provider(**dm("101")), provider(**dm("202"))
    assert first.act("add", content=SECRET) == {"fact_id": 1, "status": "added"}
    assert second.prefetch("lisinopril") == ""
    for action in ("update", "unhelpful", "history", "retire", "remove"):
        assert "fact has id 1" in str(second.act(action, fact_id=1, content="Changed"))
    [fact] = first.act("list")["facts"]
    assert (fact["content"], fact["trust_score"]) == (SECRET, 0.5)


@pytest.mark.parametrize("platform", "cli tui desktop acp api_server homeassistant cron".split())
def test_surfaces_without_chat_users_are_the_owners(is_owner, platform):
    assert is_owner({"platform": platform})


@pytest.mark.parametrize(
    "variables, identity, expected",
    [
        ({"TELEGRAM_ALLOWED_USERS": "101"}, dm("101"), True),
        ({"GATEWAY_ALLOWED_USERS": " 101, "}, dm("101"), True),
        ({"TELEGRAM_ALLOWED_USERS": "101", "GATEWAY_ALLOW_ALL_USERS": "true"}, dm("101"), True),
        ({"QQ_ALLOWED_USERS": "A1"}, dm("A1", "qqbot"), True),
        ({"SIGNAL_ALLOWED_USERS": "+15550101"}, dm("+15550101", "signal"), True),
        ({"WHATSAPP_ALLOWED_USERS": "+15550101"}, dm("15550101@s.whatsapp.net", "whatsapp"), True),
        ({"SLACK_ALLOWED_USERS": "U1"}, dm("U1", "slack", chat_id="D9"), True),
        ({"TELEGRAM_ALLOWED_USERS": "101,202"}, dm("101"), False),
        ({"TELEGRAM_ALLOWED_USERS": "101", "GATEWAY_ALLOWED_USERS": "202"}, dm("101"), False),
        ({"TELEGRAM_ALLOWED_USERS": "*"}, dm("101"), False),
        ({"TELEGRAM_ALLOWED_USERS": "101", "TELEGRAM_ALLOW_ALL_USERS": "Yes"}, dm("101"), False),
        ({"GATEWAY_ALLOW_ALL_USERS": "1"}, dm("101"), False),
        ({"DISCORD_ALLOWED_USERS": "101", "DISCORD_ALLOWED_ROLES": "5"}, dm("101", "discord"), False),
        ({"EMAIL_ALLOWED_USERS": "ann"}, dm("ann@example.org", "email"), False),
        ({"TELEGRAM_ALLOWED_USERS": "101"}, group("-5"), False),
        ({"TELEGRAM_GROUP_ALLOWED_USERS": "101"}, group("-5"), False),
        ({"SLACK_ALLOWED_USERS": "U1"}, dm("U1", "slack", chat_id="G9"), False),
        ({"GATEWAY_ALLOWED_USERS": "101"}, dm("webhook:ci", "webhook", chat_type="webhook"), False),
    ],
)
def test_the_only_user_whom_hermes_admits_is_the_owner(is_owner, monkeypatch, variables, identity, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert is_owner(identity) == expected

    from gateway.authz_mixin import GatewayAuthorizationMixin
    from gateway.config import Platform
    from gateway.session import SessionSource

    def admits(who):
        source = SessionSource(**who | {"platform": Platform(who["platform"])})
        return GatewayAuthorizationMixin()._is_user_authorized(source)

    assert admits(identity)
    assert not (expected and admits(dm("202", identity["platform"])))


def test_the_first_paired_user_stays_the_owner_when_a_second_is_paired(is_owner, home, monkeypatch):
    pairing = pytest.importorskip("gateway.pairing")
    monkeypatch.setattr(pairing, "PAIRING_DIR", home / "platforms" / "pairing")
    pairings = pairing.PairingStore()
    pairings.approve_code("telegram", pairings.generate_code("telegram", "101"))
    assert is_owner(dm("101"))
    pairings.approve_code("telegram", pairings.generate_code("telegram", "202"))
    assert [is_owner(dm("202")), is_owner(dm("101"))] == [False, True]
    pairings.revoke("telegram", "101")
    assert not is_owner(dm("202"))


@pytest.mark.parametrize("platform, prefix", [("telegram", "TELEGRAM"), ("qqbot", "QQ")])
def test_a_terminal_chat_pins_the_owner_and_a_typo_can_be_corrected(
    provider, is_owner, home, platform, prefix
):
    for users in ("110", "101", "101,202"):
        (home / ".env").write_text(f'export {prefix}_ALLOWED_USERS="{users}"  # family\n')
        provider()
    assert [is_owner(dm(user, platform)) for user in ("202", "110", "101")] == [False, False, True]


def test_a_user_who_was_kept_apart_does_not_inherit_the_owners_store(is_owner, home):
    pair(home, "telegram", "101", "202")
    assert not is_owner(dm("202"))
    pair(home, "telegram", "202")
    assert not is_owner(dm("202"))


@pytest.mark.parametrize(
    "config",
    [
        {"matrix": {"allowed_users": ["202"]}},
        {"platforms": {"matrix": {"allow_from": "202"}}},
        {"gateway": {"platforms": {"matrix": {"extra": {"allow_from": [202]}}}}},
    ],
)
def test_users_admitted_in_the_configuration_count(is_owner, home, config):
    pair(home, "matrix", "101")
    assert not is_owner(dm("101", "matrix"), config)


@pytest.mark.parametrize("name", ["holostore/owners.json", "pairing/telegram-approved.json"])
@pytest.mark.parametrize("junk", [b"{", b"5", b"\xff\xfe\xfd"])
def test_an_unreadable_record_keeps_chats_apart_and_the_terminal_working(is_owner, home, name, junk):
    pair(home, "telegram", "101")
    (home / name).parent.mkdir(exist_ok=True)
    (home / name).write_bytes(junk)
    (home / ".env").write_bytes(junk)
    assert [is_owner(dm("101")), is_owner({})] == [False, True]


@pytest.mark.parametrize(
    "owners, identity, expected",
    [
        (["telegram:202"], dm("202"), True),
        ([202], dm("202"), True),
        ("telegram:-5, discord:7", group("-5", "303"), True),
        (["signal:a-uuid"], dm("+15550101", "signal", user_id_alt="a-uuid"), True),
        (["matrix:@ann:example.org"], dm("@ann:example.org", "matrix", chat_id="!room"), True),
        (["telegram:202"], dm("101"), False),
        (["telegram:202"], group("-5", "202"), False),
        (["discord:202"], dm("202"), False),
        (["+15550101"], dm("15550101"), False),
        (["telegram:"], {"platform": "telegram"}, False),
    ],
)
def test_owners_names_users_and_chats_in_place_of_the_default(is_owner, home, owners, identity, expected):
    pair(home, "telegram", "101")
    assert is_owner(identity, settings(owners=owners)) == expected


@pytest.mark.parametrize(
    "identity", [dm("202"), group("-5"), dm("1555:2@s.whatsapp.net", "whatsapp"), {"platform": "kiosk"}]
)
def test_a_chat_kept_apart_is_told_the_setting_that_joins_it(provider, is_owner, identity):
    block = provider(**identity).system_prompt_block()
    assert "apart from the owner's" in block and "memory.holostore.owners" in block
    assert is_owner(identity, settings(owners=[block.partition("the owner lists ")[2].split()[0]]))


@pytest.mark.parametrize("scope, expected", [("profile", True), ("profil", False)])
def test_scope_profile_shares_one_store(is_owner, scope, expected):
    assert is_owner(group("-5"), settings(scope=scope)) == expected


def test_a_group_shares_one_store_among_its_members_and_threads(provider):
    provider(**group("-5")).act("add", content="The kiln is in the barn")
    others = [group("-5", "202", thread_id="9", chat_type="forum"), group("-6"), dm("101"), dm("-5")]
    assert [provider(**other).act("list")["count"] for other in others] == [1, 0, 0, 0]


def test_a_discord_thread_shares_its_channels_store(provider, home):
    provider(**group("40", platform="discord")).act("add", content="The kiln is in the barn")
    from gateway.config import GatewayConfig, Platform
    from gateway.session import SessionSource, SessionStore

    thread = group("41", chat_type="thread", thread_id="41", platform="discord")
    source = SessionSource(**thread | {"platform": Platform.DISCORD, "parent_chat_id": "40"})
    session = SessionStore(home / "sessions", GatewayConfig()).get_or_create_session(source)
    assert provider(**thread, gateway_session_key=session.session_key).act("list")["count"] == 1
    assert provider(**thread, gateway_session_key="unlisted").act("list")["count"] == 0


def test_odd_ids_get_private_files_of_their_own(provider, home):
    users = ["Ann", "ann", "a/b", "a_b", "../../memory_store", "x" * 300, "x" * 301, "é", "ann.notes"]
    for user in users:
        assert provider(**dm(user, "irc")).act("add", content=SECRET)["status"] == "added"
    files = list((home / "holostore" / "chats").iterdir())
    assert len({file.name.lower() for file in files}) == len(users)
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


def test_other_chats_get_none_of_the_owners_sources(provider, home):
    for name in ("notes/health.md", "memories/USER.md"):
        (home / name).parent.mkdir()
        (home / name).write_text(SECRET)
    plugin = provider(settings(notes_dirs=["notes"], also_search=["default"], bad=1), **dm("202"))
    assert plugin.act("search", query="lisinopril")["results"] == []
    assert "Ansel" not in plugin.system_prompt_block() and "Tell the user" not in plugin.system_prompt_block()


def test_the_command_line_lists_and_opens_each_chats_store(provider, cli):
    provider(**dm("202")).act("add", content="The kiln is in the barn")
    provider(**group("-5"))
    listed = [row["chat"] for row in cli("stores", "--json").reply["stores"]]
    assert listed == ["owner", "telegram-group--5", "telegram-user-202"]
    assert "kiln" in cli("list", "--chat", "telegram-user-202").stdout
    assert cli("add", "A typo", "--chat", "telegram-user-203").returncode == 1
