"""The commands that only the owner has, in the shell: they reach other files, so no tool offers them."""

import os
import stat
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..actions import Reply
from ..errors import InputError
from ..files import write_private
from ..profile import Profile
from ..store import Store
from ..text.display import one_line
from . import terminal


class Output(NamedTuple):
    reply: Reply | None  # for --json; None where the lines are already the data
    lines: Iterable[str]
    failed: bool = False


class Command(NamedTuple):
    run: Callable[[Namespace], Output]
    help: str
    options: dict[str, dict[str, Any]]  # as argparse takes them


def typed_or_piped(text: str) -> str:
    """A lone "-" stands for standard input."""
    return sys.stdin.read() if text == "-" else text


def chosen_file(args: Namespace) -> Path | None:
    """The file that --db or --chat names."""
    if args.chat:
        path = Profile(args.home).chats / f"{Path(args.chat).name.removesuffix('.db')}.db"
        if not path.exists():
            raise InputError(f"No chat has the store {args.chat}. `holostore stores` lists them.")
        return path
    return Path(args.db).expanduser().resolve() if args.db else None


def open_store(
    args: Namespace, *, create: bool = False, source: str = "command line", background: bool = False
) -> Store:
    path, profile = chosen_file(args), Profile(args.home)
    # A mistyped path must not look like an empty memory.
    if not create and (path or args.home) and not (path or profile.home).exists():
        raise InputError(
            f"{path or profile.home} does not exist. Check the path; add or import starts a new store."
        )
    settings = None
    if path and (beside := Profile(path.parent)).folder.exists():
        saved = beside.saved()[0]
        settings = saved if beside.store_path(saved) == path else None
    progress = None if background else terminal.show_progress
    return Store(
        path,
        settings,
        home=None if path else args.home,
        source=source,
        background=background,
        progress=progress,
    )


def _recall(args: Namespace) -> Output:
    from .conversation import BuiltInMemory, Conversation

    with open_store(args) as store:
        conversation = Conversation()
        if not chosen_file(args):
            built_in = BuiltInMemory(Profile(args.home).home)
            built_in.mirror(store)
            conversation = Conversation(built_in.entries_in(store.settings.prompt_files))
        block = (
            ""
            if store.settings.memory_mode == "tools"
            else conversation.recall(store, typed_or_piped(args.message))
        )
    return Output({"recall": block}, block.splitlines())


def _alias(args: Namespace) -> Output:
    if bool(args.aliases) == args.clear:
        raise InputError("Give the entity's other names, or --clear to drop them.")
    with open_store(args) as store:
        store.alias(args.entity, args.aliases)
    said = (
        f"{args.entity} is also called {', '.join(args.aliases)}."
        if args.aliases
        else f"{args.entity} has no aliases now."
    )
    return Output({"entity": args.entity, "aliases": args.aliases}, [one_line(said)])


def _graph(args: Namespace) -> Output:
    with open_store(args) as store:
        dot = store.graph(args.entity)
    return Output({"dot": dot}, [dot])


def _stats(args: Namespace) -> Output:
    with open_store(args) as store:
        stats = store.stats()
    return Output(stats._asdict(), terminal.overview(stats))


def _backup(args: Namespace) -> Output:
    with open_store(args) as store:
        path = store.backup(args.file)
    return Output({"backup": str(path)}, [f"Backed up to {path}"])


def _export(args: Namespace) -> Output:
    target = Path(args.output).expanduser() if args.output else None
    if target and target.exists():
        raise InputError(f"{target} exists already. Give the export another name.")
    with open_store(args) as store:
        lines = store.export(
            markdown=args.format == "markdown" or (not args.format and str(target).endswith(".md"))
        )
    if target:
        write_private(target, "".join(f"{line}\n" for line in lines))
        return Output({"export": str(target)}, [f"Exported to {target}"])
    with suppress(OSError, AttributeError):  # the shell made the file behind `> FILE` readable by all
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            os.fchmod(sys.stdout.fileno(), 0o600)
    return Output(None, lines)


def _import(args: Namespace) -> Output:
    with open_store(args, create=True) as store:
        imported = store.import_file(args.file)
    return Output(
        imported._asdict(),
        [f"Imported {imported.added:,} facts; {imported.duplicates:,} were there already."],
    )


def _ingest(args: Namespace) -> Output:
    with open_store(args, create=True) as store:
        count = store.ingest(args.paths, forget=args.forget)
        return Output({"notes": count, "warnings": store.warnings}, [f"Following {count:,} notes."])


def _stores(args: Namespace) -> Output:
    profile = Profile(args.home)
    paths = {"owner": profile.store_path(profile.saved()[0])}
    paths |= {
        path.stem: path
        for path in sorted(profile.chats.glob("*.db"))
        if ".backup-" not in path.name and not path.name.endswith(".notes.db")
    }
    rows = [
        {"chat": name, "bytes": path.stat().st_size, "path": str(path)}
        for name, path in paths.items()
        if path.exists()
    ]
    lines = terminal.table(("CHAT", "BYTES", "FILE"), [list(row.values()) for row in rows])
    return Output({"stores": rows}, [*lines, "Open one with --chat CHAT on any command."])


def _doctor(args: Namespace) -> Output:
    from .doctor import PROBLEM, examine

    findings = list(examine(Profile(args.home), chosen_file(args), fix=args.fix))
    healthy = all(finding.status != PROBLEM for finding in findings)
    reply = {"ok": healthy, "findings": [finding._asdict() for finding in findings]}
    return Output(reply, terminal.table((), findings), failed=not healthy)


def _install(args: Namespace) -> Output:
    from .install import activation, install

    lines, failed = [], False
    for profile in Profile(args.home).family() if args.all_profiles else [Profile(args.home)]:
        try:
            lines += [install(profile), activation(profile)]
        except InputError as error:
            if not args.all_profiles:
                raise
            lines.append(str(error))
            failed = True
    return Output({"ok": not failed, "messages": lines}, lines, failed)


def _mcp(args: Namespace) -> Output:
    from .mcp import serve

    with ExitStack() as stack:
        # Opened at the first call, so that a store that cannot be used says why in the reply.
        opened = cache(
            lambda: stack.enter_context(open_store(args, create=True, source="mcp", background=True))
        )
        for line in serve(sys.stdin.buffer, opened):
            print(line, flush=True)
    return Output(None, [])


COMMANDS = {
    "recall": Command(_recall, "print exactly what Hermes would be given for a message", {"message": {}}),
    "alias": Command(
        _alias,
        "set an entity's other names",
        {
            "entity": {},
            "aliases": {"nargs": "*"},
            "--clear": {"action": "store_true", "help": "drop them all"},
        },
    ),
    "graph": Command(_graph, "print the links between entities as Graphviz DOT", {"entity": {"nargs": "?"}}),
    "stats": Command(_stats, "counts, trust, growth, top entities and due upkeep", {}),
    "backup": Command(
        _backup,
        "write a private copy of the store; safe while Hermes runs",
        {"file": {"nargs": "?", "help": "default: beside the store"}},
    ),
    "export": Command(
        _export,
        "print the whole store as JSON Lines, or its facts as Markdown",
        {
            "--format": {"choices": ("jsonl", "markdown")},
            "--output": {"metavar": "FILE", "help": "write this file instead"},
        },
    ),
    "import": Command(_import, "import an export, a list, MEMORY.md, USER.md or another store", {"file": {}}),
    "ingest": Command(
        _ingest,
        "recall from folders of Markdown and text notes",
        {
            "paths": {"nargs": "*", "metavar": "PATH"},
            "--forget": {"action": "store_true", "help": "stop following these paths"},
        },
    ),
    "stores": Command(_stores, "list the owner's store and those of other users and groups", {}),
    "doctor": Command(
        _doctor,
        "check the install, settings, file and index",
        {"--fix": {"action": "store_true", "help": "rebuild what is derived"}},
    ),
    "install": Command(
        _install,
        "install or upgrade the Hermes plugin",
        {"--all-profiles": {"action": "store_true", "help": "in every profile"}},
    ),
    "mcp": Command(_mcp, "serve the tools to an MCP client over stdio", {}),
}
