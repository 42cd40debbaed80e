"""Ids as a page or a data set that is made to be shared shows them."""

import re

_OUTSIDE = re.compile(r"(?:[A-Za-z]:|~\w*|\.\.|file:)?[/\\]")


def shown_id(identifier: object) -> str:
    """An id, or only the file's name if it is a path from outside the working folder."""
    text = str(identifier)
    return re.split(r"[/\\]", text.rstrip("/\\"))[-1] if _OUTSIDE.match(text) else text
