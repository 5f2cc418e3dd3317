"""Plan the forward passes of a job: padded batches by length, or steps through a tree of shared prefixes."""

from collections.abc import Iterator, Sequence

import numpy as np

from contam.models.queries import NO_IDS, Query, common_length

_MOST_PADDING = 0.1
_FREE_PADDING = 1 / 16  # of the budget: less than another pass would cost


def merged(queries: Sequence[Query]) -> tuple[list[Query], list[tuple[int, slice]]]:
    """Join the queries that read the same tokens. Also say where each one's targets went."""
    groups: dict[tuple[bytes, bytes], list[int]] = {}
    for number, query in enumerate(queries):
        source = b"" if query.source is None else query.source.tobytes()
        groups.setdefault((source, query.tokens.tobytes()), []).append(number)
    joined: list[Query] = []
    homes = [(0, slice(0))] * len(queries)
    for key in sorted(groups):
        start = 0
        for number in groups[key]:
            end = start + len(queries[number].targets)
            homes[number] = (len(joined), slice(start, end))
            start = end
        members = [queries[number] for number in groups[key]]
        places = np.concatenate([member.places for member in members])
        targets = np.concatenate([member.targets for member in members])
        joined.append(Query(members[0].tokens, places, targets, members[0].source))
    return joined, homes


def new_tokens(queries: Sequence[Query]) -> list[int]:
    """Count the tokens of each query that the one before it did not begin with."""
    counts = []
    previous = NO_IDS
    for query in queries:
        counts.append(len(query.tokens) - common_length(query.tokens, previous))
        previous = query.tokens
    return counts


def within_budget(costs: Sequence[int], budget: int) -> Iterator[slice]:
    """Cut a sequence into stretches that cost at most `budget`, or hold one element."""
    start = total = 0
    for end, cost in enumerate(costs):
        if end > start and total + cost > budget:
            yield slice(start, end)
            start = end
            total = 0
        total += cost
    if costs:
        yield slice(start, len(costs))


def padded_batches(lengths: Sequence[int], budget: int) -> Iterator[slice]:
    """Cut lengths, longest first, into batches that fit `budget` with their padding, and have little of it."""
    start = padding = 0
    for end, length in enumerate(lengths):
        size = (end - start + 1) * lengths[start]
        padding += lengths[start] - length
        wasteful = padding > max(_MOST_PADDING * size, _FREE_PADDING * budget)
        if end > start and (size > budget or wasteful):
            yield slice(start, end)
            start = end
            padding = 0
    if lengths:
        yield slice(start, len(lengths))
