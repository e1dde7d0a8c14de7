"""The `item` cell of a labelling sheet: which item a row is, in a form that tells the labeller nothing.

It keeps an honest reader blind. It is not a secret: anyone with this module can decode it.
"""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import astuple

from pydantic import TypeAdapter

from judgebench.data.labelling.items import LabelItem, PickedItem
from judgebench.messages import worded

# A version that knows only the first refuses the second, and so never takes it for a random sample.
_RANDOM, _PICKED = 1, 2
_CODE = re.compile(r"jb(\d{1,3})-(\w+)")
_CHECK_BYTES = 5
_FIELDS = TypeAdapter(tuple[str, str, int, str, str | None, str | None, str | None, int, int])
# An item of first tries leaves out their numbers.
_WITHOUT_TRIES = 7


def item_codes(items: Sequence[LabelItem]) -> list[str]:
    """All of one length, which would otherwise give away the length of a model's name."""
    fields = (astuple(item)[: None if item.sample or item.opponent_sample else _WITHOUT_TRIES] for item in items)
    contents = [json.dumps(each, separators=(",", ":")).encode() for each in fields]
    length = max(map(len, contents), default=0)
    length += -length % 5  # base 32 then needs no padding
    versions = (_PICKED if isinstance(item, PickedItem) else _RANDOM for item in items)
    return [_code(content.ljust(length), version) for content, version in zip(contents, versions, strict=True)]


def is_item_code(text: str) -> bool:
    return bool(_CODE.match(text.casefold()))


def item_of(code: str) -> LabelItem:
    """Raises ValueError with the cause."""
    match = _CODE.fullmatch(code.casefold())
    if match and int(match[1]) > _PICKED:
        raise ValueError(worded("item_code_newer"))
    try:
        packed = base64.b32decode(match[2], casefold=True) if match else b""
    except ValueError:
        packed = b""
    check = packed[:_CHECK_BYTES]
    content = _masked(packed[_CHECK_BYTES:], check)
    version = int(match[1]) if match else _RANDOM
    if check != _check(content, version):
        raise ValueError(worded("item_code_changed"))
    return (PickedItem if version == _PICKED else LabelItem)(
        *_FIELDS.validate_python([*json.loads(content), 0, 0][: _WITHOUT_TRIES + 2])
    )


def _code(content: bytes, version: int) -> str:
    check = _check(content, version)
    return f"jb{version}-{base64.b32encode(check + _masked(content, check)).decode().lower()}"


def _check(content: bytes, version: int) -> bytes:
    return hashlib.sha256(content + b"picked" * (version == _PICKED)).digest()[:_CHECK_BYTES]


def _masked(content: bytes, key: bytes) -> bytes:
    """Its own inverse. The mask differs by row, so two rows of one model have nothing in common."""
    mask = hashlib.shake_128(key).digest(len(content))
    return bytes(one ^ other for one, other in zip(content, mask, strict=True))
