"""Splits requests into chunks that each batch well."""

from collections.abc import Sequence
from math import ceil

from judgebench.models.interface import Request


def chunks(requests: Sequence[Request], replicas: int, most: int) -> list[list[Request]]:
    # Prompts that start alike share their prefix's work, and prompts of like length need little padding.
    scored = sorted((r for r in requests if r.symbols), key=lambda r: [message.content for message in r.messages])
    # The longest go first, so that no replica is left with one at the end.
    written = sorted((r for r in requests if not r.symbols), key=_work, reverse=True)
    return [*_split(written, replicas, most), *_split(scored, replicas, most)]


def _work(request: Request) -> tuple[int, int]:
    return request.sampling.max_new_tokens, sum(len(message.content) for message in request.messages)


def _split(requests: list[Request], replicas: int, most: int) -> list[list[Request]]:
    """Into whole rounds of even chunks, so that the replicas finish together."""
    total = len(requests)
    count = min(total, ceil(total / (most * replicas)) * replicas)
    return [requests[total * index // count : total * (index + 1) // count] for index in range(count)]
