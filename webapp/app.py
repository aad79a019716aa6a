import orjson
from flask import Flask, request, Response
from indexing.search.corpus import Library
from indexing.search.results import Question
from indexing.search.searcher import Searcher


def create_app(store):
    app = Flask(__name__)
    lib = Library(store)

    @app.get("/api/search")
    def s():
        return Response(
            orjson.dumps(Searcher(lib.corpus()).search(Question(request.args["q"])).json()),
            mimetype="application/json",
        )

    return app
