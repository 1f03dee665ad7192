"""`holostore mcp`, with the official client and with raw lines."""

import asyncio
import json
import sys

import pytest
from hermes_chat import ROOT

from holostore.hosts import tools
from holostore.hosts.mcp import serve

KILN = "The kiln is in the barn"


def talk(home, conversation):
    mcp = pytest.importorskip("mcp")
    command = ["-m", "holostore", "mcp", "--home", str(home)]
    server = mcp.StdioServerParameters(command=sys.executable, args=command, cwd=ROOT)

    async def run():
        async with (
            mcp.stdio_client(server, sys.__stderr__) as streams,
            mcp.ClientSession(*streams) as session,
        ):
            await session.initialize()
            return await conversation(session)

    return asyncio.run(asyncio.wait_for(run(), 60))


async def call(session, tool, **arguments):
    result = (await session.call_tool(tool, arguments)).model_dump(by_alias=True)
    return result["isError"], json.loads(result["content"][0]["text"])


def test_the_official_client_gets_the_same_tools_and_store(home, store):
    async def conversation(session):
        listed = (await session.list_tools()).model_dump(by_alias=True)["tools"]
        assert [(tool["name"], tool["inputSchema"]) for tool in listed] == [
            (schema["name"], schema["parameters"]) for schema in tools.schemas()
        ]
        added = await call(session, "fact_store", action="add", content=f"{KILN} – 窯")
        assert added == (False, {"fact_id": 1, "status": "added"})
        _, reply = await call(session, "fact_store", action="search", query="kiln")
        assert [row["content"] for row in reply["results"]] == [f"{KILN} – 窯"]
        assert (await call(session, "fact_feedback", action="helpful", fact_id="1"))[1]["new_trust"] == 0.55
        assert store.list()[0].retrieval_count == 1
        failed, reply = await call(session, "fact_feedback", action="helpfull", fact_id=1)
        assert failed and "helpful or unhelpful" in reply["error"]

    talk(home, conversation)
    assert store.history(1).source == "mcp"


def test_a_damaged_store_is_an_error_that_says_why(home, path):
    path.write_bytes(b"junk" * 1000)
    failed, reply = talk(home, lambda session: call(session, "fact_store", action="list"))
    assert failed and "is damaged" in reply["error"]


@pytest.mark.parametrize(
    "line, codes",
    [
        (b"{", [-32700]),
        (b"\xff", [-32700]),
        (b"[]", [-32600]),
        (b'{"id": 1, "method": "resources/list"}', [-32601]),
        (
            b'{"id": 1, "method": "tools/call", '
            b'"params": {"name": "fact_store", "arguments": {"action": "list"}}}',
            [-32603],
        ),
        (b'{"method": "notifications/initialized"}', []),
        (b" \n", []),
    ],
)
def test_the_server_outlives_a_bad_line_or_a_failed_call(line, codes):
    *replies, last = map(json.loads, serve([line, b'{"id": "a", "method": "ping"}'], lambda: 1 / 0))
    assert [reply["error"]["code"] for reply in replies] == codes
    assert last == {"jsonrpc": "2.0", "id": "a", "result": {}}
