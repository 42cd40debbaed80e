"""A closed stream stops no work that writes files, and no command exits with 0 without its result."""

import os
import subprocess
import sys

import pytest

from keyphrasekit.cli.main import COMMANDS

CHATTY = """
import logging, pathlib, sys
from keyphrasekit.cli.main import COMMANDS, main

def run(args):
    for n in range(3_000):
        print("a line on standard output")
        print("a line on standard error", file=sys.stderr)
        logging.getLogger("keyphrasekit").info("a logged line")
    pathlib.Path("result").write_text("whole")

COMMANDS[sys.argv[1]].run = run
sys.exit(main())
"""


def without_a_reader(folder, *arguments):
    read, write = os.pipe()
    os.close(read)
    with os.fdopen(write, "wb") as pipe:
        command = [sys.executable, "-c", CHATTY, *arguments]
        return subprocess.run(command, stdout=pipe, stderr=pipe, cwd=folder).returncode


@pytest.mark.parametrize("command", ["adapt", "tag"])
def test_work_that_writes_files_outlives_its_reader(tmp_path, command):
    assert without_a_reader(tmp_path, command, "in.jsonl", "-o", "out") == 0
    assert (tmp_path / "result").read_text() == "whole"


def test_a_result_that_was_not_printed_whole_is_no_success(tmp_path):
    assert without_a_reader(tmp_path, "tag", "in.jsonl") == 141


def test_streams_that_were_never_open(run, monkeypatch):
    monkeypatch.setattr(COMMANDS["tag"], "run", lambda args: sys.stdout.write("a message"))
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", None)
        patch.setattr("sys.stderr", None)
        assert run("tag", "in.jsonl", "-o", "out")[0] == 0
        assert run("tag", "in.jsonl")[0] == 2


@pytest.mark.parametrize(
    ("module", "line"),
    [("torch", "torch==2.13.0 ."), ("sklearn.cluster", '".[train]"'), ("gradio", '".[demo]"')],
)
def test_a_missing_extra_says_how_to_install_it(refused, monkeypatch, module, line):
    def run(args):
        raise ModuleNotFoundError(name=module)

    monkeypatch.setattr(COMMANDS["demo"], "run", run)
    assert f"pip install {line} in" in refused("demo")
