"""The manual describes the program as it is."""
import re

import pytest

from harness import ROOT, commands, memprof

PAGES = {path.name: path.read_text() for path in (ROOT / "Documentation").glob("*.md")}
README = (ROOT / "README.md").read_text()
ALIASES = {"mem record": "record", "c2c record": "record", "report": "mem report"}


def real_options(command):
    text = memprof(*command.split(), "--help").stdout.split("\nExample:")[0]
    return set(re.findall(r"^  (?:-., |    )(--[\w-]+)", text, re.M)) - {"--help"}


def documented_options(text):
    """Those in the first column of a table."""
    cells = re.findall(r"^\| (`-.*?) \|", text, re.M)
    return set(re.findall(r"(?<![\w-])--[a-z][\w-]*", " ".join(cells)))


def page_of(command):
    return PAGES["-".join(["memprof", *ALIASES.get(command, command).split()]) + ".md"]


@pytest.mark.parametrize("command", commands())
def test_each_option_is_documented(command):
    page = page_of(command)
    options = page.split("## Options")[1].split("\n## ")[0]
    linked = [PAGES[name] for name in re.findall(r"\]\(([\w-]+\.md)", options)]
    assert real_options(command) - documented_options("\n".join([page, *linked])) == set()


@pytest.mark.parametrize("command", sorted(set(commands()) - set(ALIASES)))
def test_each_documented_option_exists(command):
    assert documented_options(page_of(command)) - real_options(command) == set()


def test_each_shared_option_exists():
    real = set().union(*map(real_options, commands()))
    assert documented_options(PAGES["options.md"]) - real == set()


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for folder, text in [("", README), *(("Documentation", text) for text in PAGES.values())]:
        for target in re.findall(r"\]\(([\w./-]+)[)#]", re.sub(r"```.*?```", "", text, flags=re.S)):
            assert (ROOT / folder / target).exists(), target
    reachable = README + PAGES["memprof.md"]
    assert [name for name in PAGES if f"{name})" not in reachable] == []
