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

from helpers import ABSTRACT, ROOT, SAMPLES, free_port, phrases, serving, two_domains, write_jsonl
from keyphrasekit.corpora.documents import read_documents
from keyphrasekit.serving.demo import examples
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
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def address(space, shipped, embedder, scratch):
    port = free_port()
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
    page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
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
    assert wheel.stat().st_size < 2e6  # every push adds one to the Space's storage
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
    (tmp_path / "large.csv").write_text("x" * 4_400_000)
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
def test_phrases_are_copied_as_a_list_in_the_chosen_style(tab, extractor):
    page, panel, expect = tab("Tag")
    panel.get_by_label("Whole noun phrases").check()
    panel.get_by_role("button", name="Find keyphrases").click()
    extraction = panel.locator(".result section").last
    expect(extraction).to_contain_text("A score is how far they agree")
    expected = phrases(extractor(ABSTRACT, top_k=5, style="descriptive"))
    assert expected != phrases(extractor(ABSTRACT, top_k=5))
    extraction.locator(".chips").select_text()
    assert page.evaluate("getSelection().toString()").strip().split("\n") == expected
    extraction.get_by_role("button", name="Copy as a list").click()
    expect(extraction.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").split("\n") == expected


@pytest.mark.browser
def test_nothing_of_an_example_stays_behind(tab):
    _, panel, expect = tab("Tag")
    title, text, results = panel.get_by_label("Title"), panel.get_by_label("Text"), panel.locator(".result section")
    find = panel.get_by_role("button", name="Find keyphrases")
    find.click()
    expect(results).to_have_count(2)
    text.press_sequentially(" More.")
    expect(results).to_have_count(0)
    expect(title).to_have_value(ABSTRACT["title"])
    text.fill("The frobozz has a grue.")
    expect(title).to_have_value("")
    panel.get_by_role("spinbutton").fill("20")
    find.click()
    expect(results.first).to_contain_text("There is no suggestion")
    expect(panel.locator(".result").first).not_to_contain_text("0.00")
    title.fill("My own")
    text.fill("Owls hunt voles.")
    find.click()
    expect(results.first).to_contain_text("My own")
    panel.get_by_role("button", name="Clear", exact=True).click()
    expect(results).to_have_count(0)
    expect(text).to_have_value("")
    expect(title).to_have_value("")


@pytest.mark.browser
def test_the_why_tab_explains_what_the_tag_tab_gave_on_a_phone(tab, extractor):
    page, panel, expect = tab("Tag")
    panel.get_by_role("button", name="A question").click()
    expect(panel.get_by_label("Title")).to_have_value(re.compile("sourdough"))
    panel.get_by_role("button", name="Find keyphrases").click()
    chips = panel.locator(".result section").last.locator(".chip")
    expect(chips).to_have_count(5)
    given = chips.all_text_contents()
    page.get_by_role("tab", name="Why").click()
    page.set_viewport_size({"width": 360, "height": 740})
    panel.get_by_role("button", name="Explain the vote").click()
    expect(panel.locator(".votes .chip")).to_have_text(given)
    diagnosis = extractor.diagnose(dict(zip(("title", "text"), examples.QUESTION, strict=True)))
    expect(panel.locator(".result").first).to_contain_text(f"Difficulty {diagnosis['difficulty']:.2f}")
    for name, weight in diagnosis["weights"].items():
        row = panel.locator(".trust").filter(has=page.get_by_role("rowheader", name=name, exact=True))
        expect(row.get_by_role("cell").first).to_have_text(f"{weight:.2f}")
    assert all(box.evaluate("own => own.scrollWidth <= own.clientWidth") for box in panel.locator(".scroll").all())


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


@pytest.mark.parametrize(
    ("name", "suffix", "said"),
    [
        ("ovid_numbered_ris.txt", ".csv", "as RIS"), ("wrapped_line.ris", ".ris", "as RIS"),
        ("wos_quoted_header.txt", ".csv", "as TSV"), ("latex_commands.bib", ".bib", "as BibTeX"),
        ("pubmed.xml", ".csv", "as PubMed XML"), ("title_doi.pdf", ".csv", "as PDF"), ("paper.docx", ".csv", "as docx"),
    ],
)  # fmt: skip
def test_the_file_tab_takes_what_tag_takes_and_says_what_it_read(client, scratch, name, suffix, said):
    from gradio_client import handle_file

    shown, copy = client().predict(handle_file(SAMPLES / "files" / name), "extract", 3, api_name="/tag_file")
    assert (Path(copy).suffix, f"from {name} {said}" in shown) == (suffix, True)
    assert str(scratch) not in shown + Path(copy).read_text(encoding="utf-8")
    before, after = ([d.text for d in read_documents([file])] for file in (SAMPLES / "files" / name, copy))
    assert after == before
    assert re.search("predicted_keyphrases|added by keyphrasekit", Path(copy).read_text(encoding="utf-8"))


@pytest.mark.browser
def test_an_expired_upload_says_so(tab, scratch, tmp_path):
    page, panel, expect = tab("File")
    panel.locator("input[type=file]").first.set_input_files(write_jsonl(tmp_path / "late.jsonl", [ABSTRACT]))
    expect(panel.locator("a[download='late.jsonl']")).to_be_visible()
    [upload] = scratch.rglob("late.jsonl")
    upload.unlink()
    panel.get_by_role("button", name="Tag the file").click()
    expect(page.get_by_text("Please upload it again").first).to_be_visible(timeout=15_000)


@pytest.mark.browser
def test_the_score_tab(tab):
    _, panel, expect = tab("Score")
    panel.get_by_label("Predictions").fill(f"Graphs\n{MARKUP}")
    panel.get_by_label("Gold keyphrases").fill("graph; tree; path; cut")
    panel.get_by_role("button", name="Score them").click()
    expect(panel.locator(".hit")).to_have_text(["✓ Graphs", "✓ graph"])
    expect(panel.locator(".miss").first).to_contain_text(MARKUP)
    expect(panel.get_by_role("row", name="all at M").get_by_role("cell")).to_have_text(["50.0", "25.0", "33.3"])
    panel.get_by_label("Predictions").fill("IL-17")
    panel.get_by_label("Gold keyphrases").fill("IL-23")
    panel.get_by_role("button", name="Score them").click()
    expect(panel.locator(".result").first).to_contain_text("reads both as “il [digit]”. The papers write every number")


@pytest.mark.browser
def test_the_tag_tab_takes_a_vocabulary(tab, client, tmp_path):
    from gradio_client import handle_file

    thesaurus = SAMPLES / "vocabularies/thesaurus.ttl"
    text = "Hypertension is common in T2DM."
    _, panel, expect = tab("Tag")
    panel.get_by_label("Text").fill(text)
    panel.get_by_role("button", name="Give only subjects from my vocabulary").click()
    panel.locator("input[type=file]").set_input_files(thesaurus)
    expect(panel.locator("a[download='thesaurus.ttl']")).to_be_visible()
    panel.get_by_role("button", name="Find keyphrases").click()
    expect(panel.get_by_title("https://example.org/diabetes").first).to_contain_text("Diabetes Mellitus, Type 2")
    expect(panel.locator(".absent", has_text="Blood Pressure").first).to_be_visible()
    file = handle_file(write_jsonl(tmp_path / "a.jsonl", [{"text": text}]))
    _, copy = client().predict(file, "extract", 1, handle_file(thesaurus), api_name="/tag_file")
    assert json.loads(Path(copy).read_text())["predicted_uris"] == ["https://example.org/diabetes"]
