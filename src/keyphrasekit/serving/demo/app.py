"""The demo's page: five tabs, each with a named endpoint that gives HTML and then the same result as data."""

import html
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import gradio as gr

from keyphrasekit.corpora.columns import our_column
from keyphrasekit.corpora.writers.tables import write_table
from keyphrasekit.corpora.writers.terminal import marked_pieces
from keyphrasekit.errors import InputError
from keyphrasekit.pages.templating import render
from keyphrasekit.runtime.embeddings import minilm
from keyphrasekit.scoring.scores import PROTOCOLS
from keyphrasekit.serving.demo import examples, service
from keyphrasekit.serving.demo.service import Service, checked
from keyphrasekit.sources.beams.forms import MASK
from keyphrasekit.tagger import SHIPPED, Tagger

_METHODS = {"generate": "Generation (TPG)", "extract": "Extraction (AEKE)"}
_QUEUE = 32
_KEPT_SECONDS = 600


def launch(host: str | None = None, port: int | None = None, device: str | None = None) -> None:
    """Load the shipped models, and serve until stopped. Without a host and port, Gradio's own settings decide."""
    taggers = {method: Tagger(method, device=device) for method in SHIPPED}
    build(Service(taggers, minilm())).launch(
        server_name=host,
        server_port=port,
        max_file_size=f"{service.MAX_MB}mb",
        # The system's fonts, so that the page asks no other host for anything.
        theme=gr.themes.Default(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        css=render("demo/style.css"),
        footer_links=["api", "settings"],
        run_history=False,
        state_session_capacity=200,  # Gradio holds each session's last texts in memory
        enable_monitoring=False,
        ssr_mode=False,
    )


def build(work: Service) -> Any:
    """The page, with its queue."""
    with gr.Blocks(title="keyphrasekit", analytics_enabled=False, delete_cache=(60, _KEPT_SECONDS)) as page:
        gr.Markdown(
            "# keyphrasekit\nThe keyphrases of an English text: those that are in it, and related ones that are not. "
            f"A text may have up to {service.MAX_CHARS:,} characters. No other visitor sees it."
        )
        tabs = {"Tag": _tag, "Why": _why, "Pseudo labels": _pseudo_labels, "File": _file, "Score": _score}
        for name, fill in tabs.items():
            with gr.Tab(name):
                fill(work)
    return page.queue(api_open=False, max_size=_QUEUE, default_concurrency_limit=2)


def _tag(work: Service) -> None:
    def tag(title: str, text: str, top_k: int) -> tuple[str, Any]:
        document = checked(title, text)
        found = work.tag(document, int(top_k))
        shown = render("demo/tag.html", document=document, found=found, methods=_METHODS, marked_pieces=marked_pieces)
        return shown, found

    _action("Find keyphrases", tag, [*_document(), _how_many()])


def _why(work: Service) -> None:
    def why(title: str, text: str) -> tuple[str, Any]:
        found = work.why(checked(title, text))
        return render("demo/why.html", **found), found

    gr.Markdown("Several extractors vote. Each counts for more on the kinds of text where it was found to do well.")
    _action("Explain the vote", why, _document())


def _pseudo_labels(work: Service) -> None:
    def pseudo_labels(title: str, text: str) -> tuple[str, Any]:
        label = work.pseudo_label(checked(title, text))
        return render("demo/pseudo_labels.html", label=label, mask=MASK), asdict(label)

    gr.Markdown("How a title turns an unlabelled document into a training example. These labels are model-labelled.")
    _action("Mine pseudo labels", pseudo_labels, _document(examples.LIBRARY))


def _file(work: Service) -> None:
    def tag_file(file: str | None, method: str, top_k: int, progress: Any = gr.Progress()) -> tuple[str, str]:  # noqa: B008
        if not file:
            raise InputError("Choose a file first.")
        path = Path(file)
        try:
            rows = work.tag_file(path, method, int(top_k), lambda rows: progress.tqdm(rows, "Tagging", unit="rows"))
        except InputError as error:  # without the server's folder, and the advice on flags
            raise InputError(
                re.sub(r"; [^;]* --\S+-field$|: pass --text-field .*", "", str(error).replace(file, path.name))
            ) from None
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / f"{path.stem}-tagged{path.suffix.lower()}"
            write_table(output, [record for _, record in rows])
            stored = download.move_resource_to_block_cache(output)
        return render("demo/file.html", rows=rows, our_column=our_column), stored

    gr.Markdown(
        f"A table with a column called `text` or `abstract`, and perhaps `title`: up to {service.MAX_ROWS} rows, "
        f"{service.MAX_FILE_CHARS:,} characters of text and {service.MAX_MB} MB. It comes back with our phrases. "
        f"Both files are deleted after {_KEPT_SECONDS // 60} minutes."
    )
    file = gr.File(label=f"Table ({', '.join(service.FILE_TYPES)})", file_types=list(service.FILE_TYPES), height=160)
    with gr.Row():
        method = gr.Radio([(label, name) for name, label in _METHODS.items()], value="extract", label="Method")
        top_k = _how_many()
    button = gr.Button("Tag the file", variant="primary")
    download = gr.File(label="Tagged copy", interactive=False, height=90)
    shown = _result()
    # One file at a time, in a queue of its own, so that it holds up no other tab.
    button.click(
        _refusals()(tag_file), [file, method, top_k], [shown, download], api_name="tag_file", concurrency_limit=1
    )


def _score(work: Service) -> None:
    def score(predictions: str, gold: str, text: str, protocol: str) -> tuple[str, Any]:
        found = service.match(predictions, gold, checked("", text), protocol)
        return render("demo/score.html", **found), found

    with gr.Row():
        predictions = gr.Textbox(examples.PREDICTIONS, label="Predictions, best first, one on each line", lines=5)
        gold = gr.Textbox(examples.GOLD, label="Gold keyphrases", lines=5)
    text = gr.Textbox(examples.ABSTRACT[1], label="The document, to score present and absent phrases apart", lines=3)
    _action("Score them", score, [predictions, gold, text, gr.Radio(list(PROTOCOLS), value="kpgen", label="Protocol")])


def _document(first: list[str] = examples.ABSTRACT) -> list[Any]:
    boxes = [gr.Textbox(first[0], label="Title"), gr.Textbox(first[1], label="Text", lines=4, max_lines=12)]
    gr.Examples(list(examples.DOCUMENTS.values()), boxes, example_labels=list(examples.DOCUMENTS))
    return boxes


def _how_many() -> Any:
    return gr.Slider(1, 20, 5, step=1, precision=0, label="Phrases")


def _result() -> Any:
    return gr.HTML(elem_classes="result", padding=False, min_height=80)


def _action(label: str, function: Callable[..., Any], inputs: list[Any]) -> None:
    button = gr.Button(label, variant="primary")
    shown = _result()
    with gr.Accordion("As JSON", open=False):
        data = gr.JSON(show_label=False)
    button.click(_refusals()(function), inputs, [shown, data], api_name=function.__name__)


@contextmanager
def _refusals() -> Iterator[None]:
    """Show a visitor's mistake. Gradio would read the message as HTML, and print a traceback with it."""
    try:
        yield
    except InputError as error:
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None
