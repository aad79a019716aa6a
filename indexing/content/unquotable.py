"""Where a page's `data-nosnippet` text lies in what is stored of it."""

from collections.abc import Iterator

from indexing.content.html.blocks import Block, Span

MAX_SPANS = 10_000


def unquotable_spans(main: list[Block], body: str, others: list[Block], rest: str) -> tuple[Span, ...]:
    """In the body, a line break and the rest. Each of the two begins with its blocks, and may have been cut."""
    spans: list[Span] = []
    for start, end in (*_spans(main, 0, len(body)), *_spans(others, len(body) + 1, len(rest))):
        if spans and (start <= spans[-1][1] + 1 or len(spans) == MAX_SPANS):
            start = spans.pop()[0]
        spans.append((start, end))
    return tuple(spans)


def _spans(blocks: list[Block], offset: int, length: int) -> Iterator[Span]:
    limit = offset + length
    for block in blocks:
        for start, end in block.unquotable:
            if offset + start < limit:
                yield offset + start, min(offset + end, limit)
        if block.text:
            offset += len(block.text) + 1
