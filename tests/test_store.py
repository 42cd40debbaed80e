"""Atomic writes, the journal and the resume check."""

import shutil
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import SAMPLES
from keyphrasekit.errors import InputError
from keyphrasekit.store.atomic import atomic_write, write_text
from keyphrasekit.store.files import visible_files
from keyphrasekit.store.folders import copy_model
from keyphrasekit.store.journal import Journal
from keyphrasekit.store.resume import check_same_run


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "page").write_text("old")
    with pytest.raises(OSError, match="full"), atomic_write(tmp_path / "page") as draft:
        draft.write_text("ne")
        raise OSError("full")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page": "old"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


@given(st.lists(st.text(max_size=5), min_size=1, max_size=4), st.data())
def test_a_damaged_journal_keeps_what_came_before_the_damage(tmp_path_factory, values, data):
    journal = Journal(tmp_path_factory.mktemp("journal") / "file")
    with journal.appending() as append:
        for value in values:
            append(value)
    content = bytearray(journal.path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    whole = content[:place].count(b"\n")
    content[place] ^= 1
    journal.path.write_bytes(content[: data.draw(st.integers(place, len(content)))])
    with journal.appending() as append:
        append("next")
    assert list(journal) == [*values[:whole], "next"]


def test_a_changed_setting_is_named(tmp_path):
    check_same_run(tmp_path, {"seed": 1}, {"seed": 1, "start": None}, "delete it")
    with pytest.raises(InputError, match=r"another seed, start: .* or delete it to start afresh"):
        check_same_run(tmp_path, {"seed": 1}, {"seed": 2, "start": "model"}, "delete it")


@pytest.mark.parametrize("name", ["generators/mine.py", "report.html", "README.md"])
def test_a_copy_replaces_nothing_in_a_folder_that_holds_no_model(tmp_path, name):
    write_text(tmp_path / name, "mine")
    with pytest.raises(InputError, match="would be lost"):
        copy_model(SAMPLES / "generator-v1", tmp_path)
    assert {file: (tmp_path / file).read_text() for file in visible_files(tmp_path)} == {name: "mine"}


def test_a_copy_of_an_ensemble_lacks_its_generators_report(tmp_path):
    shutil.copytree(SAMPLES / "ensemble-v1", tmp_path / "model")
    write_text(tmp_path / "model/generators/mine/report.html", "A secret title")
    copy_model(tmp_path / "model", tmp_path / "copy")
    assert visible_files(tmp_path / "copy") == visible_files(SAMPLES / "ensemble-v1")
