"""matplotlib figures as SVG that stands inside a page, with no script and no request to the network."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
from matplotlib.figure import Figure

_STYLE = {"svg.fonttype": "none", "font.sans-serif": ["DejaVu Sans"], "text.parse_math": False, "svg.hashsalt": ""}
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


@contextmanager
def figure_style() -> Iterator[None]:
    """The context to draw and export in. Text stays text, and the user's own matplotlib settings do not apply."""
    with matplotlib.style.context(["default", _STYLE]):
        yield


def blank_axes(width: float, height: float) -> Any:
    """Axes that fill a new figure, in points from its lower left corner."""
    axes = Figure(figsize=(width / 72, height / 72)).add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    return axes


def svg_file(figure: Figure) -> str:
    """A figure as a file of its own, on white. It has no date, so the same figure gives the same file."""
    return _exported(figure, transparent=False)


def inline_svg(figure: Figure, tips: Mapping[str, str], links: Mapping[str, str]) -> str:
    """A figure that fills its container's width. `tips` and `links` go to the artists with those `gid`s."""
    root = ElementTree.fromstring(_exported(figure, transparent=True))
    for element in list(root.iter()):
        element.tag = element.tag.rpartition("}")[2]
        element.attrib.pop("clip-path", None)
        name = element.attrib.pop("id", "")  # ids would recur in a page's other figures
        if name in links:
            element.tag = "a"
            element.set("href", links[name])
        if name in tips:
            ElementTree.SubElement(element, "title").text = _NOT_XML.sub(" ", tips[name])
    root[:] = root.findall("g")
    root.attrib = {"viewBox": root.attrib["viewBox"]}
    return ElementTree.tostring(root, encoding="unicode")


def _exported(figure: Figure, transparent: bool) -> str:
    file = io.StringIO()
    with warnings.catch_warnings(action="ignore"):  # of glyphs that its font lacks, though the browser draws them
        figure.savefig(file, format="svg", transparent=transparent, metadata={"Date": None})
    return _NOT_XML.sub(" ", file.getvalue())
