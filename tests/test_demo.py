"""The demo, started as a Space would be: from the files that a push left on the Hub, with no checkout in reach."""

import csv
import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import ABSTRACT, ROOT, free_port, phrases, serving, two_domains, write_jsonl
from keyphrasekit.store.files import BUNDLED

pytestmark = [pytest.mark.hub, pytest.mark.shipped]
MARKUP = "<script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> ${window.ran = 1} {{value}} @children"
WITHOUT_CHECKOUT = f"import sys; sys.path[:] = [p for p in sys.path if p != {str(ROOT / 'src')!r}]"


@pytest.fixture(scope="module")
def space(hub_server, tmp_path_factory):
    done = hub_server.command("push", ROOT / "spaces", "me/demo")
    assert done.returncode == 0, done.stderr
    folder = tmp_path_factory.mktemp("space")
    for name, content in hub_server.repos["space", "me/demo"].files.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def address(space, shipped, embedder, tmp_path_factory):
    port, scratch = free_port(), tmp_path_factory.mktemp("server")
    (scratch / "sitecustomize.py").write_text(WITHOUT_CHECKOUT)
    variables = {"PYTHONPATH": scratch, "TMPDIR": scratch, "GRADIO_SERVER_PORT": port, "HF_HUB_OFFLINE": 1}
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with serving([sys.executable, "app.py"], port, cwd=space, env=environment) as address:
        yield address


@pytest.fixture
def client(address, tmp_path):
    from gradio_client import Client

    return lambda: Client(address, verbose=False, download_files=tmp_path / "downloads")


@pytest.fixture
def tab(browser, address):
    """Opens a tab of the demo. Requests to other hosts are blocked, and no text may have run as a script."""
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    page = browser.new_page()
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())

    def tab(name):
        page.goto(address)
        page.get_by_role("tab", name=name, exact=True).click()
        return page, page.locator("[role=tabpanel]:visible"), expect

    yield tab
    assert page.evaluate("window.ran") is None
    page.close()


def test_the_space_lists_the_packages_dependencies_and_its_wheel_installs(space, tmp_path):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = settings["project"]["dependencies"] + settings["project"]["optional-dependencies"]["demo"]
    listed = (space / "requirements.txt").read_text().splitlines()[1:]
    assert listed == needed
    assert set(BUNDLED) == set(settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"])
    [wheel] = space.glob("*.whl")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", tmp_path, wheel], check=True)
    assert (tmp_path / "bin/keyphrasekit").is_file()


def test_eight_clients_at_once_each_get_their_own_answer(client, extractor, shipped, tmp_path):
    from gradio_client import handle_file

    rows = two_domains(8, seed=8)

    def visit(row):
        (tmp_path / row["id"]).mkdir()
        visitor, file = client(), write_jsonl(tmp_path / row["id"] / "same-name.jsonl", [row])
        tagged = visitor.predict(handle_file(file), "extract", 3, api_name="/tag_file")[1]
        return visitor.predict("", row["text"], 3, api_name="/tag")[1], json.loads(Path(tagged).read_text())

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(visit, rows))
    for row, (found, tagged) in zip(rows, answers, strict=True):
        expected = phrases(extractor(row["text"], top_k=3))
        assert (phrases(found["extract"]), tagged) == (expected, row | {"predicted_keyphrases": expected})
        assert [p for p in found["generate"] if p["present"]] == shipped(row["text"], kind="present", top_k=3)


def test_limits_and_mistakes_are_told_to_the_visitor(client, tmp_path):
    from gradio_client import handle_file

    visitor = client()
    assert set(visitor.view_api(return_format="dict")["named_endpoints"]) == {
        "/tag", "/why", "/pseudo_labels", "/tag_file", "/score",
    }  # fmt: skip
    with pytest.raises(ValueError, match="10,001 characters"):
        visitor.predict("", "x" * 10_001, api_name="/why")
    with pytest.raises(ValueError, match="both a title and a body"):
        visitor.predict("", "A body", api_name="/pseudo_labels")
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 21_000_000)
    (tmp_path / "long.csv").write_text("text\n" + "word\n" * 201)
    (tmp_path / "odd.csv").write_text("<b>,size\n1,2\n")
    (tmp_path / "large.csv").write_text("x" * 2_200_000)
    messages = {"packed.xlsx": "^packed.xlsx unpacks", "long.csv": "200 rows", "odd.csv": "&lt;b", "large.csv": "size"}
    for name, message in messages.items():
        with pytest.raises(ValueError, match=message):
            visitor.predict(handle_file(tmp_path / name), "extract", 3, api_name="/tag_file")


@pytest.mark.browser
def test_the_tag_tab(tab):
    _, panel, expect = tab("Tag")
    panel.get_by_role("button", name="A question").click()
    expect(panel.get_by_label("Title")).to_have_value(re.compile("sourdough"))
    panel.get_by_label("Title").fill(ABSTRACT["title"])
    panel.get_by_label("Text").fill(f"{ABSTRACT['text']} {MARKUP}")
    panel.get_by_role("button", name="Find keyphrases").click()
    methods = panel.locator(".result section")
    expect(methods).to_have_count(2)
    for method in methods.all():
        expect(method).to_contain_text(MARKUP)
        expect(method.locator("mark", has_text="traffic forecasting").first).to_be_visible()
    assert [bool(method.locator(".absent").count()) for method in methods.all()] == [True, False]


@pytest.mark.browser
def test_the_why_tab(tab, extractor):
    _, panel, expect = tab("Why")
    panel.get_by_role("button", name="Explain the vote").click()
    diagnosis = extractor.diagnose(ABSTRACT)
    expect(panel.locator(".result").first).to_contain_text(f"Difficulty {diagnosis['difficulty']:.2f}")
    for name, weight in diagnosis["weights"].items():
        row = panel.get_by_role("row").filter(has=panel.page.get_by_role("rowheader", name=name, exact=True))
        expect(row.get_by_role("cell").first).to_have_text(f"{weight:.2f}")
    expect(panel.locator(".pair .chip")).to_have_count(10)


@pytest.mark.browser
def test_the_pseudo_labels_tab(tab):
    _, panel, expect = tab("Pseudo labels")
    panel.get_by_role("button", name="Mine pseudo labels").click()
    expect(panel.locator("mark").first).to_have_text("<mask>")
    expect(panel.locator(".result h4")).to_have_count(4)
    expect(panel.locator(".absent", has_text="Small Digital Libraries")).to_be_visible()


@pytest.mark.browser
def test_the_file_tab(tab, tmp_path):
    page, panel, expect = tab("File")
    rows = [["id", "Title", "Abstract"], ["007", *ABSTRACT.values()], ["=SUM(A1)", MARKUP, "Spam filtering."]]
    with (tmp_path / "papers.csv").open("w", newline="") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    panel.locator("input[type=file]").first.set_input_files(tmp_path / "papers.csv")
    expect(panel.locator("a[download='papers.csv']")).to_be_visible()
    panel.get_by_role("button", name="Tag the file").click()
    expect(panel.locator(".result").first).to_contain_text(MARKUP[:40])
    with page.expect_download() as download:
        panel.locator("a[download='papers-tagged.csv']").click()
    header, first, second = csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert header == [*rows[0], "predicted_keyphrases"]
    assert (first[:3], second[0]) == (rows[1], "'=SUM(A1)")
    assert "Traffic Forecasting" in first[3].split("; ")


@pytest.mark.browser
def test_the_score_tab(tab):
    _, panel, expect = tab("Score")
    panel.get_by_label("Predictions").fill(f"Graphs\n{MARKUP}")
    panel.get_by_label("Gold keyphrases").fill("graph; tree; path; cut")
    panel.get_by_role("button", name="Score them").click()
    expect(panel.locator(".hit")).to_have_text(["✓ Graphs", "✓ graph"])
    expect(panel.locator(".miss").first).to_contain_text(MARKUP)
    expect(panel.get_by_role("row", name="all at M").get_by_role("cell")).to_have_text(["50.0", "25.0", "33.3"])
