"""One search, for a page or for the API."""

import time

from flask import request

from indexing.records.usage import Search
from indexing.search.answering import search
from indexing.search.features.peers import FEDERATED_HEADER
from indexing.search.query.request import SearchRequest
from indexing.search.results.answer import Answer
from indexing.search.retrieval.clicks import query_key
from webapp import visitor
from webapp.services import services


def answer(asked: SearchRequest, logged: bool = True) -> Answer:
    shared = services()
    found = search(visitor.visible_pages(), asked, None if FEDERATED_HEADER in request.headers else shared.federation)
    if logged and asked.page == 1 and (key := query_key(asked.q)):
        shared.log_search(Search(key, 0 if found.relaxed else found.total, found.seconds, time.time()))
    return found
