"""The examples in the README and under docs/ give the output that they show."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngramfast as nf
from ngramfast.cli import COMMANDS

from .conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
EXAMPLE = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            ["bash", "-c", f"({command}) 2>&1"],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "PATH": path},
        )
        assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), (
            command,
            done.stdout,
        )


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a Unix shell")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path, monkeypatch, request):
    examples = EXAMPLE.findall(page.read_text("utf-8"))
    if any("../shared" in block for _, block in examples):
        (tmp_path / "shared").symlink_to(request.getfixturevalue("shared"))
    shutil.copytree(ROOT / "examples", tmp_path / "clone" / "examples")
    monkeypatch.chdir(tmp_path / "clone")
    names = {}
    for kind, block in examples:
        if kind == "console":
            run_console(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs


def test_the_reference_names_everything():
    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    classes = [getattr(nf, name) for name in nf.__all__ if name[0].isupper()]
    names = [*COMMANDS, *nf.__all__, *(name for it in classes for name in dir(it))]
    assert [it for it in names if it[0] != "_" and not re.search(rf"`{it}\b", reference)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings
            ]
