"""What a search is asked. The web pages and the API take these as parameters, and describe them from here."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from config.errors import SilklineError
from config.validation import first_problem
from indexing.search.query.parser import MAX_QUERY_LENGTH

MAX_PAGE_SIZE = 100
MAX_RESULTS = 10_000  # how deep paging goes
PERIODS = {"week": 7, "month": 31, "year": 366}
FILTERS = ("site", "type", "lang", "date", "category", "topic", "similar")


class BadSearchRequest(SilklineError):
    pass


class SearchRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)

    q: str = Field(default="", max_length=MAX_QUERY_LENGTH, description="The query.")
    page: int = Field(default=1, ge=1, le=MAX_RESULTS, description="The page of results, from 1.")
    size: int = Field(default=10, ge=1, le=MAX_PAGE_SIZE, description="Results a page.")
    sort: Literal["relevance", "date"] = Field(default="relevance", description="By date, the newest come first.")
    site: str = Field(default="", max_length=500, description="Only this site, or this host and path.")
    type: str = Field(default="", max_length=20, description="Only this file type, such as pdf.")
    lang: str = Field(default="", max_length=20, description="Only this language, such as de.")
    date: Literal["", "week", "month", "year"] = Field(default="", description="Only pages published this recently.")
    category: str = Field(default="", max_length=500, description="Only this category of the directory.")
    topic: str = Field(default="", max_length=200, description="Only this topic, from /api/topics.")
    similar: str = Field(default="", max_length=64, description="The near-duplicates in this cluster, unfolded.")
    per_site: int = Field(default=0, ge=0, le=10, description="Where several sites match, the most results from each.")
    correct: bool = Field(default=True, description="Correct the spelling of words that no page has.")
    federate: bool = Field(default=True, description="Also ask the peers.")

    @model_validator(mode="after")
    def _check_depth(self) -> Self:
        if self.page * self.size > MAX_RESULTS:
            raise ValueError(f"page: paging goes no deeper than result {MAX_RESULTS:,}")
        return self

    @property
    def start(self) -> int:
        return (self.page - 1) * self.size

    @property
    def is_filtered(self) -> bool:
        return any(getattr(self, name) for name in FILTERS)

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


def parse_request(**parameters: object) -> SearchRequest:
    try:
        return SearchRequest.model_validate(parameters)
    except ValidationError as error:
        raise BadSearchRequest(first_problem(error)) from None
