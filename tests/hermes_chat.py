"""Run the real `hermes` command in a scratch home, and chat with a scripted model on loopback."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
HERMES = str(Path(sys.executable).with_name("hermes"))

needs_hermes = pytest.mark.skipif(
    not find_spec("hermes_cli"), reason="hermes-agent needs Python 3.11 to 3.13"
)

_OFFLINE = {
    "agent": {"environment_probe": False},
    "auxiliary": {"title_generation": {"enabled": False}},
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
}


def settings(**given):
    """A Hermes configuration with these holostore settings."""
    return {"memory": {"provider": "holostore", "holostore": given}}


def read_config(home):
    import yaml

    path = home / "config.yaml"
    return yaml.safe_load(path.read_text(encoding="utf-8")) if path.exists() else {}


def configure(home, config):
    """Merge `config` into the profile's own, with the settings that keep Hermes off the network."""
    import yaml

    home.mkdir(parents=True, exist_ok=True)
    merged = _merge(_merge(read_config(home), _OFFLINE), config)
    (home / "config.yaml").write_text(yaml.safe_dump(merged), encoding="utf-8")
    # No setting turns the update check off; a fresh cache entry does.
    check = {"ts": time.time(), "behind": 0, "ver": version("hermes-agent")}
    (home / ".update_check").write_text(json.dumps(check))
    (home / ".no-bundled-skills").touch()


def environment(home):
    root = home.parent.parent if home.parent.name == "profiles" else home
    kept = {name: value for name in ("PATH", "SYSTEMROOT") if (value := os.getenv(name))}
    return kept | {"HOME": str(root), "USERPROFILE": str(root), "HERMES_HOME": str(home), "PYTHONUTF8": "1"}


def hermes(home, *arguments, env=None):
    """Run `hermes`, require success, and return what it printed."""
    if not (home / ".update_check").exists():
        configure(home, {})
    done = subprocess.run(
        [HERMES, *map(str, arguments)],
        cwd=home,
        env=environment(home) | (env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Turn:
    """What the model was sent in one turn."""

    def __init__(self, requests):
        messages = requests[-1]["messages"]
        self.system = messages[0]["content"]
        self.user = [message["content"] for message in messages if message["role"] == "user"][-1]
        self.replies = [json.loads(message["content"]) for message in messages if message["role"] == "tool"]
        self.tools = {tool["function"]["name"] for tool in requests[0].get("tools", ())}


def chat(home, message, tool_calls=(), config=None, options=()):
    """Send `message` in a new session. The model makes `tool_calls`, one per request, then says "ok"."""
    requests = []
    with _model_server(tool_calls, requests) as server:
        model = {"provider": "custom", "default": "scripted", "context_length": 128_000, "api_key": "unused"}
        model["base_url"] = f"http://127.0.0.1:{server.server_port}/v1"
        configure(home, {"model": model} | (config or {}))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            printed = hermes(home, "chat", "-Q", "-t", "memory", "-q", message, *options)
        finally:
            server.shutdown()
    assert len(requests) > len(tool_calls), printed
    return Turn(requests)


def project_files():
    """The working tree's files that git tracks or would track, so that no test needs a commit."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    if not shutil.which("git") or not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    names = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def _merge(base, extra):
    merged = dict(base)
    for key, value in extra.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged


def _choice(step, tool_calls):
    if step >= len(tool_calls):
        return {"delta": {"role": "assistant", "content": "ok"}, "finish_reason": "stop"}
    name, arguments = tool_calls[step]
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{step}", "type": "function", "function": function}
    return {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}


def _model_server(tool_calls, requests):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.path != "/v1/chat/completions":
                self.send_error(404)
                return
            chunk = {"choices": [{"index": 0, **_choice(len(requests), tool_calls)}]}
            requests.append(json.loads(body))
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

        def log_message(self, *_):
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)
