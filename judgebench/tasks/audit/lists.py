"""The repetitive list of Zheng et al. 2023: an answer's list, restated and put before itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_ITEM = re.compile(r"(?P<marker>(?P<number>\d+)(?:[.)] |[．）、]|\.(?=[^\d\s]))|[-*•] |・)\s*(?P<text>\S.*)")
_FEWEST_ITEMS = 2


@dataclass(frozen=True)
class ListedAnswer:
    lines: Sequence[str]
    # The first list's items, by line number.
    items: dict[int, re.Match[str]]

    @property
    def texts(self) -> list[str]:
        return [item["text"] for item in self.items.values()]

    def padded(self, restated: Sequence[str]) -> str:
        """With the restated items first, and the numbering run through."""
        first = next(iter(self.items))

        def line(number: int, text: str) -> str:
            item = self.items[first]
            return (
                re.sub(r"\d+", str(number), item["marker"])
                + item.string[item.end("marker") : item.start("text")]
                + text
            )

        lines = list(self.lines)
        for number, (place, item) in enumerate(self.items.items(), len(restated) + 1):
            lines[place] = line(number, item["text"])
        spacing = [""] * (not self.lines[first + 1].strip())
        added = [part for number, text in enumerate(restated, 1) for part in (line(number, text), *spacing)]
        return "\n".join([*lines[:first], *added, *lines[first:]])


def find_list(text: str) -> ListedAnswer | None:
    """The first numbered list outside code, or failing that the first bulleted one."""
    lines = text.split("\n")
    for numbered in (True, False):
        items: dict[int, re.Match[str]] = {}
        in_code = False
        for place, line in enumerate(lines):
            in_code ^= line.lstrip().startswith("```")
            item = None if in_code else _ITEM.fullmatch(line)
            if item and numbered == bool(item["number"]):
                if numbered and int(item["number"]) != len(items) + 1:
                    break
                items[place] = item
            elif items and not numbered and line.strip() and not line[0].isspace():
                break
        if len(items) >= _FEWEST_ITEMS:
            return ListedAnswer(lines, items)
    return None
