"""Numbers with their nouns."""


def counted(number: int, noun: str) -> str:
    """`1 case`, or `1,200 cases`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
