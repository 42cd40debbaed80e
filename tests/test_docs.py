import argparse
import csv
import re
import shlex
import shutil
from functools import partial

import pytest
import yaml

import keyphrasekit
from helpers import ROOT, SAMPLES, free_port, two_domains, write_jsonl
from keyphrasekit.cli.main import COMMANDS, main
from keyphrasekit.ranking.options import ExtractionOptions, GenerationOptions
from keyphrasekit.training.encoder.recipe import EncoderRecipe
from keyphrasekit.training.ensemble.recipe import EnsembleRecipe
from keyphrasekit.training.generator.recipe import Recipe, Stage, load_recipe
from keyphrasekit.training.ranker.recipe import RankerRecipe

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.shipped
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_examples_run(page):
    for code in blocks(page, "python"):
        exec(compile(code, page.name, "exec"), {})


@pytest.fixture
def demo_address():
    """A demo on the sample models."""
    from keyphrasekit.serving.demo.app import build
    from keyphrasekit.serving.demo.service import Service

    pipelines = {
        "generate": keyphrasekit.pipeline("keyphrase-generation", SAMPLES / "generator-v1"),
        "extract": keyphrasekit.pipeline("keyphrase-extraction", SAMPLES / "ensemble-v1"),
    }
    page = build(Service(pipelines, None))
    port = free_port()
    page.launch(server_name="127.0.0.1", server_port=port, prevent_thread_lock=True, ssr_mode=False, quiet=True)
    yield f"127.0.0.1:{port}"
    page.close()


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "py")], ids=lambda page: page.name)
def test_the_examples_that_need_files_or_a_server_run(page, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = two_domains(60, seed=4)
    write_jsonl(tmp_path / "labelled.jsonl", rows)
    with (tmp_path / "export.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "keywords"), *((r["text"], "; ".join(r["keyphrases"])) for r in rows)])
    model = shutil.copytree(SAMPLES / "generator-v1", tmp_path / "small-model")
    shutil.copytree(SAMPLES / "ranker-v1", model / "ranker")
    monkeypatch.setattr(keyphrasekit, "adapt", partial(keyphrasekit.adapt, model=model))
    for code in blocks(page, "py"):
        if "127.0.0.1:7860" in code:
            code = code.replace("127.0.0.1:7860", request.getfixturevalue("demo_address"))
        exec(compile(code, page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_have_flags_that_exist(page, monkeypatch):
    for module in COMMANDS.values():
        monkeypatch.setattr(module, "run", lambda args: None)
    lines = (line for code in blocks(page, "sh") for line in code.replace("\\\n", " ").splitlines())
    for line in lines:
        for command in re.findall(r"(?:^ *|&& |\| |-m )keyphrasekit (.*)", line):
            assert main(shlex.split(command, comments=True)) == 0, line


def test_the_example_recipes_are_valid(tmp_path):
    [recipe] = blocks(ROOT / "docs/training.md", "yaml")
    (tmp_path / "recipe.yaml").write_text(recipe)
    assert list(load_recipe(tmp_path / "recipe.yaml").stages) == ["tpg", "lrft"]
    [recipe] = blocks(ROOT / "docs/ensembles.md", "yaml")
    assert list(EnsembleRecipe(**yaml.safe_load(recipe)).encoders) == ["minilm"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings], file


def test_the_manual_names_every_public_name_option_and_flag():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    known = {word.replace("-", "_") for word in re.findall(r"\w[\w-]*", manual)}
    names = {*keyphrasekit.__all__, *GenerationOptions.__dataclass_fields__, *ExtractionOptions.__dataclass_fields__}
    for section in (Recipe, Stage, RankerRecipe, EnsembleRecipe, EncoderRecipe):
        names |= set(section.model_fields)
    parsers = [argparse.ArgumentParser(add_help=False) for _ in COMMANDS]
    for module, parser in zip(COMMANDS.values(), parsers, strict=True):
        module.add_arguments(parser)
    for parser in parsers:
        for action in parser._actions:
            parsers += action.choices.values() if isinstance(action.choices, dict) else []
            flags = action.option_strings if action.help != argparse.SUPPRESS and action.dest != "help" else []
            names |= {flag[2:].replace("-", "_") for flag in flags if flag.startswith("--")}
    assert len(names) > 100
    assert names - known == set()
