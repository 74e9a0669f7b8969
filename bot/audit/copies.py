"""Whether one text is a plain copy of another, and so must mean the same. Pure."""

import re
import unicodedata

from bot.audit.markdown import without_entities

# Marks that turn a text into someone else's words: Markdown's, quotation marks, and an apostrophe
# that opens a word.
_QUOTING = re.compile(r"""(?m)^[ \t]*>|~~|[`"“”„«»「」]|(?<!\w)['‘](?=\w)""")
_NUMBER = re.compile(r"\d+")
# In a shorter text, a number may be the whole point.
_WORDS_BESIDE_A_NUMBER = 8


def is_plain_copy(text: str, original: str, *, may_renumber: bool) -> bool:
    """The same words, give or take case, spacing, punctuation and, if allowed, one number."""
    ours, theirs = _essence(text), _essence(original)
    if not ours:
        return text.split() == original.split()
    if ours == theirs:
        return True
    if not may_renumber or len(original.split()) <= _WORDS_BESIDE_A_NUMBER:
        return False
    if _NUMBER.split(ours) != _NUMBER.split(theirs):
        return False
    numbers = zip(_NUMBER.findall(ours), _NUMBER.findall(theirs), strict=True)
    return sum(one != other for one, other in numbers) == 1


def _essence(text: str) -> str:
    """Its letters, digits, emoji and marks of quotation."""
    plain = unicodedata.normalize("NFKC", without_entities(text)).casefold()
    return "".join(filter(_carries_meaning, _QUOTING.sub('"', plain)))


def _carries_meaning(character: str) -> bool:
    category = unicodedata.category(character)
    return character == '"' or category[0] in "LMN" or category == "So"
