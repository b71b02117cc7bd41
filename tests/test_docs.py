"""The manual's examples run, and print what it says they print."""

import os
import re
import shlex

import pytest

from tests.support import ROOT, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_console(block):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        assert program == "exactpoly", command
        result = run(*arguments)
        pattern = "".join(
            r"(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines()
        )
        assert result.exit_code != 2 or shown.startswith("error"), result.output
        assert not shown or re.fullmatch(pattern, result.output), f"{command}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {}
    for language, options, block in BLOCK.findall(text):
        if name := re.match(r" title=(\S+)", options) or (
            language == "toml" and re.match(r"# (\S+\.toml)\n", block)
        ):
            os.makedirs(os.path.dirname(name[1]) or ".", exist_ok=True)
            (tmp_path / name[1]).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        elif language == "console":
            run_console(block)
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", text))
    for link in re.findall(r"(?:\]\(|src=\")(?!https?:)([^)#\"]+)", prose):
        assert (page.parent / link).exists(), link
