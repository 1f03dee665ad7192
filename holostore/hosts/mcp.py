"""`holostore mcp`: the same two tools, over the Model Context Protocol's stdio transport."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..resources import version
from ..store import Store
from . import tools

PROTOCOLS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")


def serve(lines: Iterable[bytes], open_store: Callable[[], Store]) -> Iterator[str]:
    """One line of JSON-RPC for each request. Notifications get none."""
    for line in filter(bytes.strip, lines):
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            yield json.dumps(_failure(None, -32700, "This line is not JSON."))
            continue
        if not isinstance(message, dict):
            yield json.dumps(_failure(None, -32600, "Send one request object on each line."))
        elif "id" in message and "method" in message:
            try:
                answer = _answer(message, open_store)
            except Exception as error:  # one failed call must not end the client's session
                answer = _failure(message["id"], -32603, f"holostore failed: {error!r}")
            yield json.dumps(answer)
            if message["method"] == "tools/call" and "result" in answer and not answer["result"]["isError"]:
                open_store().flush()  # clients often kill the server instead of closing it


def _answer(request: dict[str, Any], open_store: Callable[[], Store]) -> dict[str, Any]:
    given = request["params"] if isinstance(request.get("params"), dict) else {}
    result: dict[str, Any]
    match request["method"]:
        case "initialize":
            asked = given.get("protocolVersion")
            result = {
                "protocolVersion": asked if asked in PROTOCOLS else PROTOCOLS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "holostore", "version": version()},
            }
        case "ping":
            result = {}
        case "tools/list":
            result = {
                "tools": [{"inputSchema": schema.pop("parameters"), **schema} for schema in tools.schemas()]
            }
        case "tools/call":
            reply = tools.call(open_store, str(given.get("name")), given.get("arguments") or {})
            result = {"content": [{"type": "text", "text": reply}], "isError": reply.startswith('{"error"')}
        case _:
            return _failure(request["id"], -32601, "holostore serves tools only.")
    return {"jsonrpc": "2.0", "id": request["id"], "result": result}


def _failure(request_id: object, code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
