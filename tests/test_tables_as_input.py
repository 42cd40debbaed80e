"""A Dataset, a DataFrame and a `save_to_disk` folder give what a file gives."""

import datasets
import pandas
import pytest

import keyphrasekit
from helpers import CORPUS, two_domains, write_jsonl
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.errors import InputError
from keyphrasekit.generation import LRFTBuilder, TPGBuilder
from keyphrasekit.training.arguments import as_paths


def saved(rows, folder):
    datasets.Dataset.from_list(rows).save_to_disk(folder, num_shards=3)
    return folder


KINDS = {
    "Dataset": lambda rows, _: (
        datasets.Dataset.from_list(rows[::-1]).select(range(len(rows))[::-1]).with_format("numpy")
    ),
    "IterableDataset": lambda rows, _: datasets.Dataset.from_list(rows).to_iterable_dataset(),
    "DataFrame": lambda rows, _: pandas.DataFrame(rows).set_index("id"),
    "DataFrame of arrays": lambda rows, _: datasets.Dataset.from_list(rows).to_pandas(),
    "folder": saved,
}


def built(kind, data_files, cache, **settings):
    builder = kind(data_files=data_files, cache_dir=str(cache), **settings)
    builder.download_and_prepare()
    return {split: rows.to_list() for split, rows in builder.as_dataset().items()}


@pytest.mark.parametrize("kind", KINDS)
def test_each_gives_the_documents_and_rows_of_a_file(kind, corpus, tmp_path):
    table = KINDS[kind](CORPUS, tmp_path / "saved")
    with as_paths(documents=table) as [paths]:
        assert list(read_documents(paths, labelled=True)) == list(read_documents([corpus], labelled=True))
    assert built(LRFTBuilder, table, tmp_path) == built(LRFTBuilder, str(corpus), tmp_path)


def test_another_table_never_gets_the_first_ones_rows(tmp_path, tiny_embedder):
    for rows in (CORPUS[:10], CORPUS[10:20]):
        data = built(TPGBuilder, pandas.DataFrame(rows), tmp_path, embedder=str(tiny_embedder))
        assert {row["id"] for split in data.values() for row in split} == {row["id"] for row in rows}


def test_a_dataset_dict_keeps_its_splits_and_its_test_split_is_never_used(tmp_path):
    parts = {"train": CORPUS[:20], "validation": CORPUS[20:25], "test": CORPUS[25:]}
    data = datasets.DatasetDict({name: datasets.Dataset.from_list(rows) for name, rows in parts.items()})
    data.save_to_disk(tmp_path / "saved")
    for given in (data, tmp_path / "saved"):
        assert {name: len(rows) for name, rows in built(LRFTBuilder, given, tmp_path).items()} == {
            "train": 20,
            "validation": 5,
        }
    with pytest.raises(InputError, match=r"with splits; name one, such as .*train"):
        list(read_documents([tmp_path / "saved"]))
    with (
        pytest.raises(TypeError, match=r"has splits: pass one of them, such as data\['train'\]"),
        as_paths(labelled=data),
    ):
        pass


def test_empty_cells_and_a_bad_row_in_a_dataframe():
    frame = pandas.DataFrame(
        {
            "Title": ["Owls", None],
            "Abstract": ["They hunt.", "Bats fly."],
            "Keywords": ["a; b", None],
            "pdf": [b"\xff", None],
        }
    )
    with as_paths(documents=frame) as [paths]:
        assert [(d.title, d.labels) for d in read_documents(paths, labelled=True)] == [("Owls", ["a", "b"]), ("", [])]
    with (
        pytest.raises(InputError, match=r"documents\.jsonl, line 2"),
        as_paths(documents=pandas.DataFrame({"text": ["a", {"b": 1}]})) as [paths],
    ):
        list(read_documents(paths))


def test_fit_ensemble_takes_tables(tiny_ensemble, tmp_path):
    rows = two_domains(90, seed=7)
    options = {
        "model": tiny_ensemble,
        "topics": 2,
        "min_hits": 1,
        "checkpoints": tmp_path / "work",
        "diagnosers": "paper",
    }
    files = [write_jsonl(tmp_path / name, own) for name, own in (("a.jsonl", rows[:70]), ("b.jsonl", rows[70:]))]
    with pytest.warns(UserWarning, match="Too few"):
        expected = keyphrasekit.fit_ensemble(files[0], tmp_path / "files", held_out=files[1], **options)
        table, held_out = saved(rows[:70], tmp_path / "saved"), pandas.DataFrame(rows[70:])
        assert keyphrasekit.fit_ensemble(table, tmp_path / "tables", held_out=held_out, **options) == expected
