import re
import shlex

import pytest
import yaml

from helpers import ROOT
from keyphrasekit.cli.main import COMMANDS, main
from keyphrasekit.training.ensemble.recipe import EnsembleRecipe
from keyphrasekit.training.generator.recipe import load_recipe

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.shipped
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_the_examples_run(page):
    for code in blocks(page, "python"):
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
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
