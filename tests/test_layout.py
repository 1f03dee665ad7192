import ast
import re
import sys

import pytest
from conftest import ROOT

NEVER = {"socket", "ssl", "http", "urllib", "asyncio", "pickle"}
PACKAGE = ROOT / "holostore"
MODULES = sorted(path for path in PACKAGE.rglob("*.py") if path.parent != PACKAGE or path.stem[0] != "_")
ROWS = re.findall(r"(?m)^\| (`.*?) \|", (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8"))
LAYER = {name: at for at, row in enumerate(ROWS) for name in re.findall(r"`(\w+)/?`", row)}


def imports(path):
    """The top-level parts of holostore that a module imports, and the outside packages."""
    own, outside = set(), set()
    depth = len(path.relative_to(PACKAGE).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            outside |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            outside.add(node.module.split(".")[0])
        elif isinstance(node, ast.ImportFrom) and node.level == depth:
            own |= {node.module.split(".")[0]} if node.module else {alias.name for alias in node.names}
    return own, outside


@pytest.mark.parametrize("path", MODULES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_imports_point_one_way_and_only_at_the_standard_library(path):
    name = path.relative_to(PACKAGE).with_suffix("").parts
    own, outside = imports(path)
    assert [part for part in own if LAYER[part] > LAYER[name[0]]] == []
    assert outside <= sys.stdlib_module_names - NEVER or name[:2] == ("hosts", "hermes")
    assert name[0] == "storage" or not (
        "sqlite3" in outside or ".execute" in path.read_text(encoding="utf-8")
    )
