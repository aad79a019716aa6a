"""The vectors of a page's passages."""

from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

from indexing.records.page import checksum

Vectors = NDArray[numpy.int8]  # a row for each text
PASSAGE = numpy.dtype([("key", "<u8"), ("start", "<u4"), ("end", "<u4")])


@dataclass(frozen=True, slots=True)
class PageVectors:
    url: str
    site: str
    version: str  # of the page that they were made from
    model: str
    is_complete: bool  # or else some passages are still to come
    passages: NDArray[numpy.void]  # of PASSAGE
    vectors: Vectors


@dataclass(frozen=True)
class Totals:
    """Of one model's vectors. They change whenever any of the vectors do."""

    pages: int = 0
    passages: int = 0
    checksum: int = 0
    complete_pages: int = 0

    def plus(self, version: str, passages: int) -> "Totals":
        return Totals(self.pages + 1, self.passages + passages, self.checksum + checksum(version))


@dataclass(frozen=True)
class ModelTrouble:
    model: str
    message: str
    at: float
