"""Every weight in the ranking. `[ranking]` in the configuration file sets them; 0 turns a signal off."""

from typing import Annotated

from pydantic import Field

from config.sites import Section

Weight = Annotated[float, Field(ge=0, le=1000)]


class Weights(Section):
    # BM25 in each place. These add up to the text score.
    body: Weight = 1.0
    title: Weight = 0.8
    headings: Weight = 0.2
    terms: Weight = 0.25  # code, bold, italics and table headers
    anchors: Weight = 0.17  # the text of links to the page
    url: Weight = 0.15
    fragments: Weight = 0.7  # the ids of its headings
    rest: Weight = 0.04  # menus, the template, lists of links and hidden text
    phrase: Weight = 0.2  # the words in a row
    proximity: Weight = 0.15  # the words close together
    name: Weight = 2.0  # the query is the whole title, or a whole heading
    mention: Weight = 0.5  # the query holds the page's short name

    # Closeness in meaning multiplies the score, by more the more words the query has.
    meaning: Annotated[float, Field(ge=0, le=3)] = 1.0

    # Each multiplies the text score by at most 1 plus its weight, and by 1 where the signal is missing.
    pagerank: Weight = 0.9
    freshness: Weight = 0.1
    clicks: Weight = 3.0
    home: Weight = 3.0  # the query names the site, and this is its home page
    symbols: Weight = 9.0  # it has the query's C++, C# or --force, and not just the letters
    spam: Weight = 9.0  # this one divides
