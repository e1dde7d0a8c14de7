"""Names that fit in a message."""

from collections.abc import Iterable

from judgebench.messages.notes import worded


def some_of(names: Iterable[str], shown: int = 8) -> str:
    """A list that fits in a message."""
    unique = [name if len(name) <= 60 else f"{name[:57]}..." for name in dict.fromkeys(names)]
    listed = " ".join(", ".join(unique[:shown]).split())
    return listed if len(unique) <= shown else worded("and_more", listed=listed, count=len(unique) - shown)
