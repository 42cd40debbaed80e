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
code, article { overflow-wrap: anywhere; }
article { border-top: 1px solid var(--line); padding: .8rem 0; }
article { content-visibility: auto; contain-intrinsic-size: auto 20rem; }
article h2 { margin: 0; font-size: 1.15rem; }
article p { white-space: pre-line; margin: .4rem 0; }
mark { background: #f5c54266; color: inherit; }
small { opacity: .75; }
.chips { display: flex; flex-wrap: wrap; gap: .35rem; list-style: none; margin: 0; padding: 0; }
.chips li { border: 1px solid #f5c542; background: #f5c54233; border-radius: 1rem; padding: 0 .6rem; }
.chips .absent { border: 1px dashed var(--accent); background: none; }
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
