"""The OpenAPI description. The search parameters come from the model that checks them."""

from typing import Any

from indexing.search.query.request import SearchRequest

Schema = dict[str, Any]


def _object(**properties: str | Schema) -> Schema:
    """A type's name stands for its schema; with a closing `?` it may be null."""

    def schema(kind: str | Schema) -> Schema:
        return kind if isinstance(kind, dict) else {"type": [kind[:-1], "null"] if kind.endswith("?") else kind}

    return {"type": "object", "properties": {name: schema(kind) for name, kind in properties.items()}}


def _list(items: str | Schema) -> Schema:
    return {"type": "array", "items": {"type": items} if isinstance(items, str) else items}


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}


def _parameter(name: str, schema: Schema, description: str) -> Schema:
    return {"name": name, "in": "query", "description": description, "schema": schema}


_RESULT = _object(
    url="string", title="string", snippet={"type": "string", "description": "Escaped HTML with <mark> tags."},
    page_url="string", position="integer", score="number",
    matched={"enum": ["all", "some", "meaning", None], "description": "By all of the words, some, or meaning alone."},
    site="string", type="string", language="string?",
    published="string?", sections=_list(_object(title="string", url="string")), cached="boolean",
    cluster="string", similar="integer", more_on_site="integer", source="string?", ticket="string",
)  # fmt: skip
_ANSWER = _object(
    query="string", total="integer", page="integer", size="integer", corrected="string?", relaxed="boolean",
    answer=_object(text="string", title="string", url="string") | {"type": ["object", "null"]},
    results=_list(_RESULT),
    pinned=_list(_object(url="string", title="string", description="string", sponsor="string", ticket="string")),
    facets={"type": "object", "additionalProperties": _list(_object(value="string", count="integer"))},
    silent_peers={"type": "object", "additionalProperties": {"type": "string"}},
)  # fmt: skip
_DOCUMENT = _object(
    id={"type": ["string", "integer"]}, url="string", title="string", text="string", html="string",
    description="string", published="string", language="string", groups=_list("string"), private="boolean",
    public="boolean", delete="boolean",
)  # fmt: skip
_IMPORTED = _object(
    added="integer", replaced="integer", unchanged="integer", deleted="integer", absent="integer",
    errors=_list(_object(line="integer", error="string")),
)  # fmt: skip
_MAP = _parameter("map", _list("string"), "What a column is, as COLUMN=FIELD: sku=id, is_private=private.")
_IMPORTING = [
    _MAP,
    _parameter("text", _list("string"), "A column that is only text to search."),
    _parameter("ignore", _list("string"), "A column to leave out."),
    _parameter("group", _list("string"), "Who may read rows that name no groups."),
    _parameter("private", {"type": "boolean"}, "Show no row to those who are not signed in."),
    _parameter("public", {"type": "boolean"}, "Publish the rows that do not say they are private. False hides all."),
]
_DELETING = [
    _MAP,
    _parameter("id", _list("string"), "A document to delete, when there is no body."),
    _parameter("url", _list("string"), "The same, by its URL."),
]
_BRANCH = _object(
    name="string", label="string", description="string", pages="integer", children=_list("object"),
    top_pages=_list(_object(url="string", title="string")),
)  # fmt: skip
_ERRORS = {
    "400": "A bad parameter, named",
    "401": "A missing or unknown token",
    "429": "Too many requests",
    "503": "The engine is down",
}


def _operation(summary: str, content: Schema | None, parameters: list[Schema], **more: Any) -> Schema:
    responses = {
        status: {"description": text, "content": _json(_object(error="string"))} for status, text in _ERRORS.items()
    }
    success = {"200": {"description": "OK", "content": content}} if content else {"204": {"description": "Done"}}
    return {"summary": summary, "parameters": parameters, "responses": success | responses, **more}


def description(server: str) -> Schema:
    fields = SearchRequest.model_json_schema()["properties"]
    asked = {
        name: {"name": name, "in": "query", "description": s["description"], "schema": s} for name, s in fields.items()
    }
    every = list(asked.values())
    with_tickets = _parameter("tickets", {"type": "boolean"}, "Add tickets for /api/click.")
    documents: Schema = _json({"oneOf": [_DOCUMENT, _list(_DOCUMENT)]}) | {"application/x-ndjson": {}, "text/csv": {}}
    writing: Schema = {"requestBody": {"content": documents}, "security": [{"token": []}]}
    click = {
        "content": {"application/x-www-form-urlencoded": {"schema": _object(q="string", url="string", ticket="string")}}
    }
    topic = _object(label="string", count="integer", urls=_list("string"))
    suggestions = _object(query="string", suggestions=_list("string"))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Silkline", "version": "1"},
        "servers": [{"url": server.rstrip("/")}],
        "security": [{}, {"token": []}],
        "components": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "paths": {
            "/api/search": {"get": _operation("Search", _json(_ANSWER), [*every, with_tickets])},
            "/api/search.atom": {"get": _operation("Search, as a feed", {"application/atom+xml": {}}, every)},
            "/api/suggest": {"get": _operation("Complete a query", _json(suggestions), [asked["q"], asked["site"]])},
            "/api/topics": {"get": _operation("Group the top results", _json(_object(topics=_list(topic))), every)},
            "/api/directory": {"get": _operation("Browse the directory", _json(_BRANCH), [asked["category"]])},
            "/api/click": {"post": _operation("Report a click", None, [], requestBody=click)},
            "/api/documents": {
                "post": _operation("Add or replace documents", _json(_IMPORTED), _IMPORTING, **writing),
                "delete": _operation("Delete documents", _json(_IMPORTED), _DELETING, **writing),
            },
            "/api/openapi.json": {"get": _operation("This description", _json({"type": "object"}), [])},
        },
    }
