"""Every weight in the ranking. `[ranking]` in the configuration file sets them; 0 turns a signal off."""

from typing import Annotated

from pydantic import Field

from config.sites import Section

Weight = Annotated[float, Field(ge=0, le=1000)]


class Weights(Section):
    # BM25 in each place; these add up to the text score.
    title: Weight = 0.5
    headings: Weight = 0.4
    terms: Weight = 0.2
    body: Weight = 1.0
    anchors: Weight = 0.4
    url: Weight = 0.2
    rest: Weight = 0.03
    exact: Weight = 0.5  # the words as typed, against their stems
    phrase: Weight = 0.6  # the words in a row
    proximity: Weight = 0.3  # the words close together
    symbols: Weight = 3.0  # C++, C#, --force

    # Each multiplies the text score by at most 1 plus its weight, and by 1 where the signal is missing.
    pagerank: Weight = 0.5
    freshness: Weight = 0.1
    clicks: Weight = 2.0
    name: Weight = 0.2  # the query is the page's title
    home: Weight = 2.0  # the query names the site, and this is its home page
    spam: Weight = 9.0  # this one divides
