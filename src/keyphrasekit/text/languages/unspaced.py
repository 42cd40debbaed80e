"""Languages that are written without spaces."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import regex

from keyphrasekit.text.languages.base import Language, words
from keyphrasekit.text.tokens import Token

_LONGEST_RUN = 1_000  # characters that a segmenter gets at once


class Unspaced(Language):
    """A segmenter cuts the runs of its `script` into words. Keys go by characters, so they do not depend on those cuts.

    Without a segmenter, as in Khmer, a run is cut every few syllables.
    """

    script = r"[\p{Khmer}\p{Lao}\p{Myanmar}]"

    def segment(self, run: str) -> Iterable[str]:
        """A run's words, which together spell it."""
        return regex.findall(r"\X{1,12}", run)

    def cuts(self, text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        for run in self._runs.finditer(text, start, end):
            position = run.start()
            for word in self.segment(run[0]):
                yield position, (position := position + len(word))

    def parts(self, token: Token) -> list[Token]:
        if token.kind != "word" or not self._runs.match(token.text):
            return super().parts(token)
        letters = regex.finditer(r"\X", token.text)
        return [
            Token(letter[0], token.start + letter.start(), token.start + letter.end(), "word") for letter in letters
        ]

    def count_words(self, phrase: str) -> int:
        return sum(token.kind == "word" for token in self.tokenize(phrase))

    @cached_property
    def _runs(self) -> regex.Pattern[str]:
        return regex.compile(rf"(?=\p{{L}})(?:(?=[\p{{L}}\p{{M}}]){self.script}\p{{M}}*+){{1,{_LONGEST_RUN}}}")


class Chinese(Unspaced):
    """Words by jieba's dictionary."""

    script = r"\p{Han}"
    topical = words(
        "人 分 地 多 大 小 自 非 无 光 点 比 冲 区 内 后 共 管 能 边 去 含 零 一 二 三 四 五 六 对比 替代 当地 本地"
    )
    links = words("的 与 與 和 之 不 中 上 下 年 日 时 者 论 性")

    def segment(self, run: str) -> Iterable[str]:
        from rjieba import cut

        return list(cut(run))


class Japanese(Unspaced):
    """A word ends where the script changes. Terms are in kanji and katakana, with hiragana between them."""

    script = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ]"
    links = words("の")

    def segment(self, run: str) -> Iterable[str]:
        """A compound of kanji is mostly made of pairs, and an odd one at its end is a suffix."""
        return regex.findall(r"(?:\p{Han}\p{M}*){1,2}|[\p{Hiragana}\p{M}]+|[^\p{Han}\p{Hiragana}]+", run)

    def is_phrase(self, words: Sequence[str]) -> bool:
        """One kanji alone is mostly a verb's stem."""
        return len("".join(words)) > 1 and super().is_phrase(words)

    def is_function_word(self, word: str) -> bool:
        return regex.fullmatch(r"[\p{Hiragana}\p{M}]+", word) is not None or super().is_function_word(word)


class Thai(Unspaced):
    """Words by BudouX's model."""

    script = r"\p{Thai}"

    def segment(self, run: str) -> Iterable[str]:
        return list(self._parser.parse(run))

    @cached_property
    def _parser(self) -> Any:
        from budoux import load_default_thai_parser

        return load_default_thai_parser()
