"""The words that mark rules."""

import re

from rules.wording import fold


def names_rules(text: str) -> bool:
    return bool(re.search("rule|guideline|regel|regle|regla|polic", fold(text)))
