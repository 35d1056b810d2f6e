"""Which of the old clusters live on when an archive is grouped afresh."""

from collections.abc import Collection

import numpy as np

from indexer.ragged import Array

# An heir and its predecessor share more than this part of the documents that each has from before.
_MIN_OVERLAP = 1 / 3


def inherit(numbers: Array, old: Array, named: Collection[int], first_free: int) -> Array:
    """Both levels of `numbers`, with an old number for each heir and new ones from `first_free`.

    A `named` cluster without an heir lives on as a subtopic, in the topic that has most of it.
    """
    result = np.stack([_inherit(*pair, first_free) for pair in zip(numbers, old, strict=True)])
    first_free = max(first_free, result.max(initial=0) + 1)
    # Keeping one may displace another's heir. Subtopics come last, to be cut out of their topics.
    waiting = [(row, number) for row in old for number in sorted({*named} & {*row.tolist()})]
    while orphans := [place for place, (_, number) in enumerate(waiting) if number not in result]:
        row, number = waiting.pop(orphans[0])
        members = np.flatnonzero((row == number) & (result[0] >= 0))
        if len(members):
            parent = np.bincount(result[0, members]).argmax()
            result[1, (result[0] == parent) & (result[1] < 0)] = first_free
            result[1, members[result[0, members] == parent]] = number
            first_free += 1
    return result


def _inherit(new: Array, old: Array, first_free: int) -> Array:
    both = (new >= 0) & (old >= 0)
    pairs, overlaps = np.unique(np.stack([new[both], old[both]]), axis=1, return_counts=True)
    sizes = np.maximum(np.bincount(new[both])[pairs[0]], np.bincount(old[both])[pairs[1]])
    numbers = np.append(first_free + np.arange(new.max(initial=-1) + 1), -1)
    taken = set()
    for pair in np.argsort(-overlaps / sizes, kind="stable"):
        heir, number = pairs[:, pair]
        is_free = numbers[heir] >= first_free and number not in taken
        if is_free and overlaps[pair] > _MIN_OVERLAP * sizes[pair]:
            numbers[heir] = number
            taken.add(number)
    return numbers[new]
