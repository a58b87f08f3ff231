"""The package imports only in the direction that docs/architecture.md draws."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SHARED = {"errors", "files"}


def imported_siblings(path):
    imports = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ImportFrom))
    return {node.module.partition(".")[0] for node in imports if node.level == 2 and node.module}


def test_the_architecture_page_gives_every_folders_imports():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    section = page.partition("## The Python package")[2].partition("\n## ")[0]
    rows = re.findall(r"^    (\w+)/ [^→\n]*(?:→ ([\w, ]+))?$", section, flags=re.MULTILINE)
    drawn = {folder: set(re.findall(r"\w+", targets)) for folder, targets in rows}
    found = {
        init.parent.name: set().union(*map(imported_siblings, init.parent.glob("*.py"))) - SHARED
        for init in (ROOT / "addon").glob("*/__init__.py")
    }
    assert found == drawn
    order = list(drawn)
    assert all(order.index(target) < order.index(folder) for folder in drawn for target in drawn[folder])
