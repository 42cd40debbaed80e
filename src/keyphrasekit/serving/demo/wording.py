"""The demo's plain names for things."""

METHODS = {"generate": "Generation (TPG)", "extract": "Extraction (AEKE)"}
MEANINGS = {
    "generate": "Picks phrases from the text, and suggests related ones. "
    "A score is the chance that an author would choose the phrase.",
    "extract": "Several methods vote on phrases in the text. A score is how far they agree, from 0 to 1.",
}
MULTILINGUAL_MEANINGS = MEANINGS | {"generate": "Outside English, both methods use the same multilingual vote."}
VOCABULARY_MEANINGS = dict.fromkeys(
    METHODS,
    "Entries of your vocabulary, by the text's wording, its meaning and this method's phrases. Higher is better.",
)
STYLES = {"keywords": "Short terms", "descriptive": "Whole noun phrases"}
_LEARNERS = {
    "firstphrases": "what comes first",
    "textrank": "words with many neighbours",
    "singlerank": "words that occur together",
    "positionrank": "central words that come early",
    "topicalpagerank": "words that fit the topic",
    "topicrank": "groups of like phrases",
    "multipartiterank": "links between phrases",
    "sifrank": "closeness to the text's meaning",
    "yake": "word statistics",
    "stacker": "trained scores, with counts and a phrase's edges",
    "lexical": "words that authors often choose",
}
_HEADS = {
    "span": "trained to find a phrase's start and end",
    "tag": "trained to mark a phrase's words",
    "chunk": "trained to accept or reject a phrase",
    "rank": "trained to order phrases",
    "joint": "trained to accept and order phrases",
}


def learner_meaning(name: str) -> str:
    """What a learner goes by, if it is one of ours."""
    return _LEARNERS.get(name) or _HEADS.get(name.rpartition("-")[2], "")
