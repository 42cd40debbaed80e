import pytest
from datasets import load_dataset

from helpers import CORPUS, SAMPLES, write_jsonl
from keyphrasekit.generation import builders


def load(folder, config, **options):

    return load_dataset(str(folder), config, **options)


def test_every_config_loads_and_keeps_train_and_validation_apart(data_folder):
    from datasets import get_dataset_config_names

    names = get_dataset_config_names(str(data_folder))
    assert names == ["tpg", "lrft", "lrft-10-seed1", "lrft-10-seed2", "lrft-29-seed1"]
    for name in names:
        data = load(data_folder, name)
        lists = (
            ["title_present", "body_present", "title_absent", "body_absent"] if name == "tpg" else ["present", "absent"]
        )
        assert data["train"].column_names == ["id", "source", "target", *lists]
        assert len(data["train"]) > len(data["validation"]) > 0
        for column in ("id", "source"):
            assert not set(data["train"][column]) & set(data["validation"][column])
        assert all(row["target"] == ";".join(p for key in lists for p in row[key]) for row in data["train"])


def test_samples_are_seeded(data_folder, corpus, tmp_path, run):
    first, alias, second = (load(data_folder, name) for name in ("lrft-10-seed1", "lrft", "lrft-10-seed2"))
    assert first["train"].to_list() == alias["train"].to_list() != second["train"].to_list()
    assert first["validation"].to_list() == second["validation"].to_list()
    assert run("dataset", "lrft", corpus, "-o", tmp_path / "again", "--sizes", 10)[0] == 0
    assert load(tmp_path / "again", "lrft-10-seed2")["train"].to_list() == second["train"].to_list()


def test_the_papers_sizes_on_a_corpus_that_can_fill_them(tmp_path):
    from keyphrasekit.generation import LRFTBuilder

    rows = [{"text": f"Text {n}", "keyphrases": ["text"]} for n in range(7500)]
    builder = LRFTBuilder(cache_dir=str(tmp_path), data_files=str(write_jsonl(tmp_path / "a.jsonl", rows)))
    builder.download_and_prepare()
    assert builder.as_dataset().num_rows == {"train": 5000, "validation": 2000}


def test_a_builders_settings_reach_its_cache_key(tmp_path, corpus, tiny_embedder):
    from keyphrasekit.generation import TPGBuilder

    sources = []
    for form in ("natural", "paper"):
        builder = TPGBuilder(cache_dir=str(tmp_path), data_files=str(corpus), embedder=str(tiny_embedder), form=form)
        builder.download_and_prepare()
        sources.append(builder.as_dataset(split="train")[0]["source"])
    assert " 12 " in sources[0]
    assert " [digit] " in sources[1]


def test_a_repeated_text_cannot_reach_both_splits(tmp_path, run):
    rows = CORPUS[:6] + [row | {"id": "again", "text": row["text"].upper()} for row in CORPUS[:6]]
    train = write_jsonl(tmp_path / "train [1].jsonl", [*rows, {"text": "No labels"}])
    validation = write_jsonl(tmp_path / "validation.jsonl", CORPUS[:2])
    assert run("dataset", "lrft", train, "--validation", validation, "-o", tmp_path / "out")[0] == 0
    data = load(tmp_path / "out", "lrft")
    assert sorted(data["train"]["id"]) == ["doc-2", "doc-3", "doc-4", "doc-5"]
    assert list(data["validation"]["id"]) == ["doc-0", "doc-1"]


def test_masked_copies_go_to_train_alone(tmp_path, corpus, run):
    assert run("dataset", "lrft", corpus, "-o", tmp_path / "out", "--sizes", 3, "--masked-copies", 0.6)[0] == 0
    data = load(tmp_path / "out", "lrft")
    assert ["<mask>" in source for source in data["train"]["source"]] == [False, True, False, True, False]
    assert not any("<mask>" in source for source in data["validation"]["source"])


def test_a_rebuilt_folder_gives_no_stale_rows(tmp_path, corpus, run, refused):
    command = ["dataset", "lrft", corpus, "-o", tmp_path / "out", "--seeds", 1]
    assert run(*command)[0] == 0
    assert " 12 " in load(tmp_path / "out", "lrft")["train"][0]["source"]
    assert "--overwrite" in refused(*command, "--form", "paper")
    assert run(*command, "--form", "paper", "--overwrite")[0] == 0
    assert " [digit] " in load(tmp_path / "out", "lrft")["train"][0]["source"]


def test_the_card_gives_table_one(data_folder):
    card = (data_folder / "README.md").read_text(encoding="utf-8")
    # Each title holds "field study", which no body does, and a method and a place, which its body does.
    for row in ("| Total documents | 36 |", "≥ 1 absent in the title | 36 (100.0%)", "absent in the title | 1.00 |"):
        assert card.count(row) == 2
    assert str(data_folder.parents[1]) not in card


@pytest.mark.parametrize(
    ("kind", "rows", "message"),
    [
        ("tpg", [{"text": "No title here"}], "both a title and a text"),
        ("tpg", CORPUS[:1], "too few"),
        ("lrft", [{"text": "No labels"}], "0 distinct documents have keyphrases"),
        ("lrft", [*CORPUS[:3], {"text": 1}], "line 4"),
    ],
)
def test_an_unfit_corpus_is_refused(tmp_path, refused, kind, rows, message):
    assert message in refused("dataset", kind, write_jsonl(tmp_path / "a.jsonl", rows), "-o", tmp_path / "out")


def test_a_folder_of_other_files_is_left_alone(tmp_path, corpus, refused):
    (tmp_path / "README.md").write_text("mine")
    assert "other files" in refused("dataset", "lrft", corpus, "-o", tmp_path, "--overwrite")
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_stored_data_set_of_format_1_still_opens():
    from keyphrasekit.training.generator.data import load_stage_data
    from keyphrasekit.training.generator.recipe import Stage

    for config in ("tpg", "lrft"):
        stage = Stage(dataset=str(SAMPLES / "dataset-v1"), config=config, learning_rate=1)
        assert load_stage_data(stage, "natural").num_rows == {"train": 3, "validation": 1}


def test_a_data_set_of_text_files_holds_no_path(tmp_path):
    from keyphrasekit.generation.corpus import read_splits

    for folder, text in (("a", "Otters eat salmon."), ("b", "Comets have tails.")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "notes.txt").write_text(text)
    files = {"train": [str(tmp_path / folder / "notes.txt") for folder in "ab"]}
    train, _ = read_splits(files, None, labelled=False, max_chars=1_000)
    assert [document.id for document in train] == ["notes.txt", "notes.txt#2"]


def test_a_share_of_the_rows_can_ask_for_absent_phrases_alone(tmp_path, corpus, run):
    assert run("dataset", "lrft", corpus, "-o", tmp_path / "out", "--absent-share", 0.5)[0] == 0
    rows = list(load_dataset(str(tmp_path / "out"), "lrft")["train"])
    asking = [row for row in rows if row["source"].startswith("[absent] ")]
    assert 0 < len(asking) < len(rows)
    assert all(row["absent"] and row["target"] == ";".join(row["absent"]) for row in asking)
    assert all(row["present"] for row in rows if row not in asking)


def test_mining_resumes_after_a_kill(tmp_path, corpus, tiny_embedder, run, monkeypatch):
    monkeypatch.setattr("keyphrasekit.generation.progress._BATCH", 4)
    command = ("dataset", "tpg", corpus, "--embedder", tiny_embedder, "-o")
    calls = []

    def mine(*arguments):
        calls.append(arguments)
        if len(calls) == 4 + whole:
            raise KeyboardInterrupt
        return real(*arguments)

    real, whole = builders.mine, 99
    monkeypatch.setattr(builders, "mine", mine)
    assert run(*command, tmp_path / "whole")[0] == 0
    whole = len(calls)
    assert run(*command, tmp_path / "stopped")[0] == 130
    with (tmp_path / "stopped-tpg.progress").open("ab") as progress:
        progress.write(b'1234abcd ["half a line')
    status, _, err = run(*command, tmp_path / "stopped")
    assert (status, len(calls), "Mining train labels: resuming after 3 of" in err) == (0, 2 * whole + 1, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stopped", "whole"]
    for split in ("train", "validation"):
        files = [tmp_path / name / f"tpg/tpg/{split}.parquet" for name in ("stopped", "whole")]
        assert files[0].read_bytes() == files[1].read_bytes()
