"""Fill the Jinja templates in `templates/`. Whatever comes from a user stays text."""

from typing import Any

import jinja2

_environment = jinja2.Environment(
    loader=jinja2.PackageLoader("keyphrasekit.pages"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


def render(template: str, **values: Any) -> str:
    """A template, filled with the values."""
    return _environment.get_template(template).render(values)
