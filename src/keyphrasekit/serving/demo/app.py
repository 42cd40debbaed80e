"""The demo's page: five tabs, each with a named endpoint that gives HTML and then the same result as data."""

import html
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from keyphrasekit.corpora.writers.terminal import marked_pieces
from keyphrasekit.errors import InputError
from keyphrasekit.pages.templating import render
from keyphrasekit.runtime.embeddings import minilm
from keyphrasekit.scoring.scores import PROTOCOLS
from keyphrasekit.serving.demo import examples, service, wording
from keyphrasekit.serving.demo.files import tag_upload
from keyphrasekit.serving.demo.service import Service, checked
from keyphrasekit.sources.beams.forms import MASK
from keyphrasekit.tagger import SHIPPED, Tagger
from keyphrasekit.text.languages.detection import detect

_QUEUE = 32
_KEPT_SECONDS = 600
_EXPIRED = f"Your file was deleted, as every upload is after {_KEPT_SECONDS // 60} minutes. Please upload it again."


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
            "# keyphrasekit\nThe keyphrases of a text in any language, and for English also related ones. "
            f"A text may have up to {service.MAX_CHARS:,} characters. No other visitor sees it."
        )
        with gr.Tab("Tag"):
            tagged = _tag(work)
        with gr.Tab("Why"):
            explained = _why(work)
        for name, fill in {"Pseudo labels": _pseudo_labels, "File": _file, "Score": _score}.items():
            with gr.Tab(name):
                fill(work)
        _in_browser([own.change for own in tagged], "(...values) => values", tagged, explained)
    return page.queue(api_open=False, max_size=_QUEUE, default_concurrency_limit=2)


def _tag(work: Service) -> list[Any]:
    def tag(title: str, text: str, top_k: int, style: str, vocabulary: str | None = None) -> tuple[str, Any]:
        document = checked(title, text)
        found = work.tag(document, int(top_k), style, service.uploaded_vocabulary(vocabulary))
        english = detect(document) == "en"
        meanings = wording.MEANINGS if english else wording.MULTILINGUAL_MEANINGS
        words = {
            "methods": wording.METHODS,
            "meanings": wording.VOCABULARY_MEANINGS if vocabulary else meanings,
            "english": english,
        }
        return render("demo/tag.html", document=document, found=found, marked_pieces=marked_pieces, **words), found

    boxes = _document()
    with gr.Row():
        top_k = _how_many()
        style = _choice(wording.STYLES, "keywords", "Style")
    _action("Find keyphrases", tag, [*boxes, top_k, style, _vocabulary()])
    return [*boxes, top_k]


def _why(work: Service) -> list[Any]:
    def why(title: str, text: str, top_k: int) -> tuple[str, Any]:
        found = work.why(checked(title, text), int(top_k))
        return render("demo/why.html", meaning=wording.learner_meaning, **found), found

    gr.Markdown("Extraction is a vote of several methods. This shows who voted for what, in the style of short terms.")
    inputs = [*_document(), _how_many()]
    _action("Explain the vote", why, inputs)
    return inputs


def _pseudo_labels(work: Service) -> None:
    def pseudo_labels(title: str, text: str) -> tuple[str, Any]:
        label = work.pseudo_label(checked(title, text))
        return render("demo/pseudo_labels.html", label=label, mask=MASK), asdict(label)

    gr.Markdown("How a title turns an unlabelled document into a training example. These labels are model-labelled.")
    _action("Mine pseudo labels", pseudo_labels, _document(examples.LIBRARY))


def _upload(label: str, height: int) -> Any:
    """A file's input, which says that an upload has expired, where Gradio would show a bare "Error"."""
    upload = gr.File(label=label, height=height)
    preprocess = upload.preprocess

    def checked_preprocess(payload: Any) -> Any:
        if payload and not Path(payload.path).is_file():
            raise gr.Error(_EXPIRED, print_exception=False)
        return preprocess(payload)

    upload.preprocess = checked_preprocess  # for a subclass, Gradio would write a stub beside this file
    return upload


def _file(work: Service) -> None:
    def tag_file(
        file: str | None,
        method: str,
        top_k: int,
        vocabulary: str | None = None,
        progress: Any = gr.Progress(),  # noqa: B008
    ) -> tuple[str, str]:
        if not file:
            raise InputError("Choose a file first.")
        if not Path(file).is_file():  # it went while the request was in the queue
            raise InputError(_EXPIRED)
        tag = partial(work.taggers[method], top_k=int(top_k), vocabulary=service.uploaded_vocabulary(vocabulary))
        counted = partial(progress.tqdm, desc="Tagging", unit="rows")
        with tempfile.TemporaryDirectory() as folder:
            tagged = tag_upload(Path(file), tag, Path(folder), counted, absent=method == "generate")
            stored = download.move_resource_to_block_cache(tagged.copy)
        return render("demo/file.html", rows=tagged.rows, notes=tagged.notes), stored

    gr.Markdown(
        "An export from Scopus, Web of Science, PubMed or a reference manager, a table with a column called `abstract` "
        f"or `text`, or one PDF, Word or text file: up to {service.MAX_ROWS} records, {service.MAX_FILE_CHARS:,} "
        f"characters and {service.MAX_MB} MB. It comes back with our phrases. Both files are deleted after "
        f"{_KEPT_SECONDS // 60} minutes."
    )
    file = _upload(label="Your file", height=160)
    with gr.Row():
        method = _choice(wording.METHODS, "extract", "Method")
        top_k = _how_many()
    inputs = [file, method, top_k, _vocabulary()]
    button = gr.Button("Tag the file", variant="primary")
    download = gr.File(label="Tagged copy", interactive=False, height=90)
    shown = _result()
    # One file at a time, in a queue of its own, so that it holds up no other tab.
    button.click(_refusals()(tag_file), inputs, [shown, download], api_name="tag_file", concurrency_limit=1)
    _in_browser([file.change], '() => ["", null]', [], [shown, download])


def _score(work: Service) -> None:
    def score(predictions: str, gold: str, text: str, protocol: str) -> tuple[str, Any]:
        found = service.match(predictions, gold, checked("", text), protocol)
        return render("demo/score.html", **found), found

    gr.Markdown(
        "How papers score a list. Their protocols ignore case and word endings, and read every number of two "
        "or more digits alike, so `IL-17` matches `IL-23`."
    )
    with gr.Row():
        predictions = gr.Textbox(examples.PREDICTIONS, label="Predictions, best first, one on each line", lines=5)
        gold = gr.Textbox(examples.GOLD, label="Gold keyphrases", lines=5)
    text = gr.Textbox(examples.ABSTRACT[1], label="The document, to score present and absent phrases apart", lines=3)
    _action("Score them", score, [predictions, gold, text, gr.Radio(list(PROTOCOLS), value="kpgen", label="Protocol")])


def _document(first: list[str] = examples.ABSTRACT) -> list[Any]:
    title = gr.Textbox(first[0], label="Title")
    text = gr.Textbox(first[1], label="Text", lines=4, max_lines=12)
    documents = list(examples.DOCUMENTS.values())
    gr.Examples(documents, [title, text], example_labels=list(examples.DOCUMENTS))
    _in_browser([text.change], render("demo/forget_title.js", documents=documents), [title, text], [title])
    return [title, text]


def _vocabulary() -> Any:
    with gr.Accordion("Give only subjects from my vocabulary", open=False):
        gr.Markdown(
            f"SKOS in Turtle or RDF/XML, Annif's TSV or CSV, or a label on each line: up to {service.MAX_ENTRIES:,} "
            "entries. The first use of a large one takes a minute."
        )
        return _upload(label="Vocabulary", height=140)


def _how_many() -> Any:
    return gr.Slider(1, 20, 5, step=1, precision=0, label="Phrases")


def _choice(labels: dict[str, str], first: str, label: str) -> Any:
    return gr.Radio([(shown, name) for name, shown in labels.items()], value=first, label=label)


def _result() -> Any:
    return gr.HTML(elem_classes="result", padding=False, min_height=80, js_on_load=render("demo/copy.js"))


def _action(label: str, function: Callable[..., Any], inputs: list[Any]) -> None:
    """A button with its result, which goes as soon as it is no longer that of the inputs."""
    with gr.Row():
        button = gr.Button(label, variant="primary", scale=3)
        boxes = [own for own in inputs if isinstance(own, gr.Textbox)]
        clear = gr.Button("Clear", min_width=80)
    shown = _result()
    with gr.Accordion("As JSON", open=False):
        data = gr.JSON(show_label=False)
    button.click(_refusals()(function), inputs, [shown, data], api_name=function.__name__)
    _in_browser([clear.click], f"() => {[''] * len(boxes)}", [], boxes)
    _in_browser([clear.click, *(own.change for own in inputs)], '() => ["", null]', [], [shown, data])


def _in_browser(events: list[Any], script: str, inputs: list[Any], outputs: list[Any]) -> None:
    """Change the page without asking the server."""
    gr.on(events, None, inputs, outputs, js=script, api_visibility="private", show_progress="hidden")


@contextmanager
def _refusals() -> Iterator[None]:
    """Show a visitor's mistake. Gradio would read the message as HTML, and print a traceback with it."""
    try:
        yield
    except InputError as error:
        raise gr.Error(html.escape(str(error), quote=False), print_exception=False) from None
