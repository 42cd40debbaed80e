"""Find the stretches of a text that are markup or boilerplate. The text itself is never rewritten."""

from functools import lru_cache

import regex

_TAGS = (
    "a|abstract|b|blockquote|body|bold|br|code|div|em|font|h[1-6]|head|hr|html|i|img|inf|italic|li|ol|p|pre|sc|script"
    "|sec|small|span|strong|style|sub|sup|table|tbody|td|th|thead|title|tr|tt|u|ul|(?:jats|mml):[a-z-]{1,30}"
)
_HEADINGS = (
    "abstract|aims?|background|conclusions?|context|design|discussion|findings|implications|importance|interpretation"
    "|interventions?|introduction|key ?words|limitations|main outcome measures?|materials|measurements|methodology"
    "|methods?|motivation|objectives?|originality|outcomes?|participants|patients|purpose|relevance|results?|setting"
    "|significance|study design|summary|value|approach"
)
# Those that some exports run into the next word. Others, as in ValueError and ResultSet, more often start a name.
_GLUED = "Aims|Background|Conclusions?|Discussion|Findings|Introduction|Methods|Objectives?|Purpose|Results"
_GLUED_SIGNS = _GLUED.lower().replace("s?", "").split("|")
_HEADING = rf"(?:{_HEADINGS})(?:(?: and | & |/)(?:{_HEADINGS})){{0,2}}"
# Years and a name, up to a company's suffix at most: exports often run the notice straight into the abstract.
_OWNER = (
    r"(?:(?<!\b(?:Ltd|Inc|LLC|GmbH|B\.V\.|IEEE|ACM))[\s,]{0,3}(?:(?:\p{Lu}\.)++|[\p{Lu}\d][\w'’-]*+(?:\(s\))?|&"
    r"|(?:and|authors?|behalf|by|exclusive|for|licen[cs]e|of|on|part|the|to|under)\b)){0,25}\.?"
)
_ATTRIBUTE = r"\s+[\w:-]{1,40}\s*=\s*(?:\"[^\"]{0,500}\"|'[^']{0,500}'|[^\s<>]{1,500})"
_YEAR = r"(?:19|20)\d\d\b"

# Each pattern, and the strings of which a match holds at least one, in lower case. Most texts have few of those, and
# are scanned for only a few patterns. Every repeat is bounded or possessive, so a scan is linear in the text's length.
_NOISE = {
    r"\x1b\[[\d;]{0,20}m": ["\x1b"],  # a terminal's colour codes
    r"<!--.{0,2000}?-->": ["<!--"],
    rf"(?i:</?(?:{_TAGS})(?:{_ATTRIBUTE}){{0,20}}\s*/?>)": ["<"],
    r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#x[0-9a-fA-F]{1,6});": ["&"],
    r"(?i:\b(?:https?://|ftp://|www\.|doi:\s?10\.)[^\s<>\"]*[^\s<>\".,;:)\]])": ["://", "www.", "doi:"],
    r"(?<![\w.+-])[\w.+-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,5}": ["@"],
    r"\$\$[^$]{1,1000}+\$\$": ["$"],
    r"\$(?![\s$])(?!\d[\d,.]{0,20}+[ a-zA-Z/–-])[^$\n]{1,200}+(?<!\s)\$(?!\d)": ["$"],  # maths, but not prices
    r"\\\(.{1,300}?\\\)|\\\[.{1,1000}?\\\]": ["\\"],
    r"\\(?:cite[a-z]{0,5}|ref|eqref|label|url|begin|end)\{[^{}]{0,200}\}": ["\\"],
    r"\\[a-zA-Z]{2,30}": ["\\"],
    r"\[(?i:abstract from (?:author|publisher))\]": ["[abstract from"],
    r"Copyright of .{1,300}? is the property of .{1,1500}?\(Copyright applies to all Abstracts\.?\)": ["copyright of"],
    r"(?m:^[ \t]{0,8}(?:Sent from (?:my|Mail for|Outlook for)|Get Outlook for) [\w ]{1,30}\.?\r?$)": [
        "sent from",
        "outlook",
    ],
    rf"(?:{_GLUED})(?<=(?:^|[.!?\n]\s{{0,3}})\p{{L}}{{4,12}})(?=\p{{Lu}}(?:\p{{L}}| \p{{Ll}}))": _GLUED_SIGNS,
    rf"(?:(?i:(?:crown )?copyright)\s*)?(?:©|\([cC]\)(?=\s*{_YEAR})){_OWNER}": ["©", "(c)"],
    rf"\b(?i:copyright)\s+{_YEAR}{_OWNER}": ["copyright"],
    r"(?i:\ball\s+rights\s+reserved\b\.?)": ["reserved"],
    rf"\bPublished by (?=\p{{Lu}})(?<=(?:^|[.\n]\s{{0,3}})Published by ){_OWNER}": ["published by"],
    r"(?i:\[no abstract available\])": ["[no abstract"],
    rf"(?=\p{{Lu}})(?:\b(?=\p{{Lu}}{{3}})|(?<=(?:^|[.!?>\n])\s{{0,3}}))(?i:{_HEADING}) ?:": [":"],
}
_SIGNS = sorted({sign for signs in _NOISE.values() for sign in signs})


def noise_spans(text: str) -> list[tuple[int, int]]:
    """Offsets of HTML tags and entities, URLs, LaTeX, copyright lines and structured abstracts' headings."""
    found = frozenset(filter(text.casefold().__contains__, _SIGNS))
    return [match.span() for match in _scanner(found).finditer(text)] if found else []


@lru_cache(maxsize=1_000)
def _scanner(signs: frozenset[str]) -> regex.Pattern[str]:
    """`regex` keeps its own cache, so sets of signs that call for the same patterns compile them once."""
    return regex.compile("|".join(pattern for pattern, own in _NOISE.items() if signs.intersection(own)), regex.DOTALL)
