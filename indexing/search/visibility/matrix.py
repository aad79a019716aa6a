"""Many pages' vectors in one array, and the pages that lie nearest to a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numkong
import numpy
from numpy.typing import NDArray

from indexing.meaning.model import length
from indexing.records.vectors import PASSAGE, PageVectors, Vectors

PAGE = numpy.dtype([("version", "S32"), ("first", "<i8"), ("count", "<i8")])
BEST_PASSAGES = 3


@dataclass(frozen=True, slots=True)
class Near:
    version: str  # which names the page, and only as it was when its vectors were made
    closeness: float  # the mean of its best passage's cosine and its best few's
    cosine: float  # of its best passage
    start: int
    end: int


@dataclass(frozen=True)
class Matrix:
    pages: NDArray[numpy.void]  # of PAGE, each with a passage or more
    passages: NDArray[numpy.void]
    vectors: Vectors

    @classmethod
    def of(cls, pages: Sequence[PageVectors]) -> "Matrix":
        counts = [len(page.passages) for page in pages]
        rows = zip((page.version for page in pages), numpy.cumsum(counts) - counts, counts, strict=True)
        passages = numpy.concatenate([page.passages for page in pages], dtype=PASSAGE)
        return cls(numpy.array(list(rows), PAGE), passages, numpy.concatenate([page.vectors for page in pages]))

    def nearest(self, query: Vectors, at_least: float) -> Iterator[Near]:
        cosines = numpy.asarray(numkong.dot(self.vectors, query), numpy.float32) / length(len(query)) ** 2
        first, counts = self.pages["first"], self.pages["count"]
        best = [numpy.maximum.reduceat(cosines, first)]
        left = cosines
        while len(best) < BEST_PASSAGES:
            left = numpy.where(left < numpy.repeat(best[-1], counts), left, -2)
            following = numpy.maximum.reduceat(left, first)
            best.append(numpy.where(following > -2, following, best[-1]))  # a short page repeats its last
        closeness = (best[0] + numpy.mean(best, axis=0)) / 2
        close = numpy.flatnonzero(closeness >= at_least)
        for row in close[numpy.argsort(-closeness[close], kind="stable")]:
            version, start, count = self.pages[row].item()
            _, opening, end = self.passages[start + cosines[start : start + count].argmax()].item()
            yield Near(version.decode(), float(closeness[row]), float(best[0][row]), opening, end)
