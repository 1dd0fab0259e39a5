"""The manual's examples run, and it leaves out no command, option, measure or method."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import nearsight as ns
from nearsight.cli import app, main

ROOT = Path(__file__).parents[1]
PAGES = {file.name: file for file in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXT = {name: file.read_text(encoding="utf-8") for name, file in PAGES.items()}
_NEEDS_MORE = ("semantic", "--scheduler", "serve")


def blocks(language, text):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(text):
    lines = "".join(blocks("sh", text)).splitlines()
    ours = [line for line in lines if line.startswith("nearsight ")]
    return [line for line in ours if not any(word in line for word in _NEEDS_MORE)]


@pytest.mark.usefixtures("desk")
@pytest.mark.parametrize("page", [name for name in PAGES if blocks("python", TEXT[name])])
def test_python_examples_run(page):
    code = "\n".join(blocks("python", TEXT[page]))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout


@pytest.mark.usefixtures("desk")
@pytest.mark.parametrize("page", [name for name in PAGES if commands(TEXT[name])])
def test_commands_run(page, monkeypatch, capsys):
    for line in commands(TEXT[page]):
        monkeypatch.setattr(sys, "argv", shlex.split(line, comments=True))
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 0, (line, capsys.readouterr().err)


def test_every_command_and_option_is_documented():
    for name, command in typer.main.get_command(app).commands.items():
        assert f"`nearsight {name}" in TEXT["command-line.md"]
        for option in (it for each in command.params for it in each.opts if it.startswith("-")):
            assert re.search(f"`{option}[ `]", TEXT["command-line.md"]), option


def test_every_measure_and_method_is_documented():
    assert [name for name in ns.MEASURES if f"`{name}`" not in TEXT["measures.md"]] == []
    methods = [name for name in dir(ns.Collection) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}`" not in TEXT["python.md"]] == []


def test_the_table_of_probe_sets_is_current():
    for it in ns.PROBE_SETS.values():
        row = rf"`{it.name}`.*\| {len(it.scales)} \| {it.epsilon:g} \| {it.size_weight:g} \|"
        assert re.search(row, TEXT["probes.md"]), it.name


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for name, file in PAGES.items():
        for target, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", TEXT[name]):
            linked = file.parent / target if target else file
            assert linked.exists(), (name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
                assert anchor in [it.lower().replace(" ", "-") for it in headings], (name, anchor)
        assert name == "README.md" or f"docs/{name}" in TEXT["README.md"]
