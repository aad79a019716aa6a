"""Finding the rows of one import that have the same id, in 17 bytes a row."""

from array import array
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby

import numpy as np
import xxhash

from indexing.records.access import Access


class Claim(IntEnum):
    """What a row asks for its id. Of repeats, the highest is kept, so that a repeat cannot leave a row public."""

    DELETE = 0
    OPEN = 1
    SIGNED_IN = 2
    GROUPS = 3
    UNCLEAR = 4

    @classmethod
    def of(cls, access: Access) -> "Claim":
        if access.groups:
            return cls.GROUPS
        return cls.SIGNED_IN if access.public is False else cls.OPEN


class Repeats:
    def __init__(self) -> None:
        self._hashes, self._lines, self._claims = array("Q"), array("Q"), array("B")

    def add(self, line: int, key: str, claim: Claim) -> None:
        self._hashes.append(xxhash.xxh3_64_intdigest(key.encode()))
        self._lines.append(line)
        self._claims.append(claim)

    def refused(self) -> dict[int, int]:
        """The line of each row to refuse, and that of the row it gives way to. After a deletion an id starts anew."""
        refused = {}
        for places in self._with_one_key():
            for is_deletion, run in groupby(places, lambda place: self._claims[place] == Claim.DELETE):
                if is_deletion:
                    continue
                rivals = list(run)
                kept = max(rivals, key=self._claims.__getitem__)
                refused.update({self._lines[place]: self._lines[kept] for place in rivals if place != kept})
        return refused

    def _with_one_key(self) -> Iterator[list[int]]:
        hashes = np.frombuffer(self._hashes, np.uint64)
        order = np.argsort(hashes, kind="stable")
        ordered = hashes[order]
        is_twin = ordered[1:] == ordered[:-1]
        is_repeated = np.zeros(len(order), bool)
        is_repeated[1:] |= is_twin
        is_repeated[:-1] |= is_twin
        for _, places in groupby(map(int, order[is_repeated]), self._hashes.__getitem__):
            yield list(places)
