"""Includes point one way, and each library has one user. Documentation/architecture.md says why."""
import re

import pytest

from harness import ROOT

# What each layer may include, besides util/base and whatever those may include.
MAY_USE = {
    "util/base": [],
    "util/view": [],
    "util/perfdata": [],
    "util/machine": ["util/perfdata"],
    "util/sample": ["util/code", "util/machine", "util/view"],
    "util/code": [],
    "util/symbol": ["util/code", "util/machine", "util/view"],
    "util/record": ["util/symbol"],
    "util/heap": ["util/sample", "util/symbol"],
    "util/record/heap": ["util/record", "util/heap"],
    "util/analysis": ["util/heap"],
    "util/fix": ["util/analysis"],
    "util/inject": ["util/sample"],
    "util/script": ["util/sample", "util/symbol"],
    "arch": ["util/sample", "util/record"],
    "ui": ["util/view"],
    "cmd": ["util/fix", "util/inject", "util/script", "util/record/heap", "arch", "ui"],
}
LIBRARY_USERS = {
    r"elfutils/|libelf|gelf": ("util/symbol/", "util/code/"),
    # The preloaded tracker may link no library, and takes only the constants.
    r"dwarf\.h": ("util/symbol/", "util/code/", "util/record/heap/tracker/"),
    r"perf/|internal/": "util/record/kernel_event.c",
    r"traceevent/|event-parse": "util/machine/",
    r"Zydis/": "arch/x86/",
    r"n?curses": "ui/",
    r"tree_sitter/": "util/fix/",
    r"intel-pt\.h": "arch/x86/pt_query.c",
    r"zstd": "util/perfdata/",
}
SOURCES = {str(path.relative_to(ROOT)): path.read_text() for top in ("cmd", "util", "arch", "ui")
           for path in (ROOT / top).rglob("*.[ch]")}


def layer(path):
    return max((name for name in MAY_USE if path.startswith(name + "/")), key=len)


def reach(name):
    return {name, "util/base"}.union(*map(reach, MAY_USE[name]))


def test_includes_point_one_way():
    edges = [(path, included) for path, text in SOURCES.items()
             for included in re.findall(r'^#include "(.*)"', text, re.M)]
    assert len(edges) > len(SOURCES)
    assert [edge for edge in edges if layer(edge[1]) not in reach(layer(edge[0]))] == []


@pytest.mark.parametrize("header", LIBRARY_USERS)
def test_a_library_has_one_user(header):
    users = [path for path, text in SOURCES.items() if re.search(f"#include <({header})", text)]
    assert users
    assert [path for path in users if not path.startswith(LIBRARY_USERS[header])] == []


def test_every_header_starts_with_its_contract():
    opening = "// SPDX-License-Identifier: GPL-2.0-only\n/*"
    assert [path for path, text in SOURCES.items()
            if path.endswith(".h") and not text.startswith(opening)] == []


def test_the_architecture_page_names_every_room():
    named = set(re.findall(r"`([a-z0-9/]+)`", (ROOT / "Documentation/architecture.md").read_text()))
    folders = {path.rpartition("/")[0] for path in SOURCES if path.startswith(("util/", "ui/"))}
    assert [folder for folder in sorted(folders)
            if folder not in named and folder.rpartition("/")[2] not in named] == []
