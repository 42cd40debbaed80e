"""The HTML that reports are made of: one file, no script, and whatever comes from a user stays text."""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence

_STYLE = """
:root { color-scheme: light dark; --line: #8884; --accent: #2a6fdb; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .55rem; border-bottom: 1px solid var(--line); text-align: left; }
th[scope=row], .number { white-space: nowrap; }
.number { text-align: right; }
.note { border-left: 4px solid #d9822b; background: #d9822b22; padding: .5rem .9rem; }
.range { position: relative; width: 13rem; height: .9rem; }
.range i { position: absolute; top: .3rem; height: .3rem; background: var(--accent); opacity: .5; }
.range b { position: absolute; width: 3px; height: .9rem; background: var(--accent); }
code { overflow-wrap: anywhere; }
"""


class Markup(str):
    """HTML that is ready. Any other value is escaped."""


def element(tag: str, *children: object, **attributes: str) -> Markup:
    """An element. `class_` stands for `class`."""
    pairs = "".join(f' {name.rstrip("_")}="{html.escape(value)}"' for name, value in attributes.items())
    inside = "".join(child if isinstance(child, Markup) else html.escape(str(child)) for child in children)
    return Markup(f"<{tag}{pairs}>{inside}</{tag}>")


def number(text: str, **attributes: str) -> Markup:
    """A cell that is aligned for figures."""
    return element("td", text, class_="number", **attributes)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Each row's first value heads it. A `Markup` value is a whole cell."""
    body = [
        element(
            "tr", element("th", first, scope="row"), *(c if isinstance(c, Markup) else element("td", c) for c in rest)
        )
        for first, *rest in rows
    ]
    head = element("tr", *(element("th", name, scope="col") for name in header))
    return element("div", element("table", element("thead", head), element("tbody", *body)), class_="scroll")


def page(title: str, parts: Iterable[Markup]) -> str:
    """A whole document."""
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{element('title', title)}\n<style>{_STYLE}</style>\n"
        + "\n".join([element("h1", title), *parts])
        + "\n</html>\n"
    )
