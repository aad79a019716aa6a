"""Checks requests against Elastic's own specification for Elasticsearch 8 and 9, with no server.

`python -m tests.specification` builds JSON schemas from the type definitions in Elastic's npm client.
"""

import json
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from jsonschema import Draft7Validator, ValidationError, validators

FOLDER = Path(__file__).parents[1] / ".cache" / "specification"
CLIENTS = {8: "8.19.2", 9: "9.5.1"}
GENERATOR = ("ts-json-schema-generator@2.4.0", "typescript@5.8.3")

# Request types mix path, query string and body parameters, so only the body's are picked.
BODY_TYPES = """
import * as T from "./node_modules/client{major}/lib/api/types";
export interface Bodies {{
  _search: Pick<T.SearchRequest, {search_fields}>;
  _count: Pick<T.CountRequest, "query">;
  _delete_by_query: Pick<T.DeleteByQueryRequest, "max_docs" | "query" | "slice" | "sort">;
  _mget: Pick<T.MgetRequest, "docs" | "ids">;
  _explain: Pick<T.ExplainRequest, "query">;
  _aliases: Pick<T.IndicesUpdateAliasesRequest, "actions">;
  create_index: Pick<T.IndicesCreateRequest, "aliases" | "mappings" | "settings">;
  bulk_action: T.BulkOperationContainer;
  msearch_header: T.MsearchMultisearchHeader;
}}
"""
JSON_ENDPOINTS = {"_search", "_count", "_delete_by_query", "_mget", "_explain", "_aliases"}

_valid_shapes = set()


def available() -> bool:
    return all(_schema_path(major).exists() for major in CLIENTS)


def violations(method: str, path: str, body: bytes | None) -> list[str]:
    """What is wrong with a request as sent, in either version. Other endpoints give []."""
    if not body:
        return []
    try:
        parts = list(_parts(method.upper(), path, body))
    except ValueError as error:
        return [f"{method} {path}: not JSON: {error}"]
    return [f"{method} {path}: {problem}" for kind, part in parts for problem in _problems(kind, part)]


def _parts(method, path, body):
    """Each JSON value of the request that has a schema, with that schema's name."""
    segments = [unquote(segment) for segment in urlsplit(path).path.split("/") if segment]
    endpoint = next((i for i, name in enumerate(segments) if name.startswith("_") and name != "_all"), None)
    if endpoint is None:
        if method == "PUT" and len(segments) == 1:
            yield "create_index", _parse(body)
        return
    name, *rest = segments[endpoint:]
    # _search/scroll and _msearch/template are other endpoints; _explain is followed by an id.
    if rest and name != "_explain":
        return
    if name in JSON_ENDPOINTS:
        yield name, _parse(body)
    elif name == "_msearch":
        for number, line in enumerate(body.rstrip().split(b"\n")):
            yield "_search" if number % 2 else "msearch_header", _parse(line or b"{}")
    elif name == "_bulk":
        lines = iter(body.rstrip().split(b"\n"))
        for line in lines:
            action = _parse(line)
            yield "bulk_action", action
            if not (isinstance(action, dict) and "delete" in action):
                next(lines, None)


def _parse(text):
    def refuse(constant):
        raise ValueError(constant)

    return json.loads(text, parse_constant=refuse)


def _problems(kind, value):
    shape = (kind, _shape(value))
    if shape in _valid_shapes:
        return []
    problems = [
        f"Elasticsearch {major}: {error.json_path}: {error.message[:300]}"
        for major in CLIENTS
        for error in _validator(major, kind).iter_errors(value)
    ]
    if not problems:
        _valid_shapes.add(shape)
    return problems


def _shape(value):
    """The value without what no schema looks at: numbers, free text, and the order and length of lists."""
    if isinstance(value, dict):
        return dict, frozenset((key, _shape(item)) for key, item in value.items())
    if isinstance(value, list):
        return list, frozenset(map(_shape, value))
    if isinstance(value, str | int | float) and value in _named_values():
        return type(value), value
    return type(value)


@cache
def _named_values():
    names = set()

    def collect(schema):
        if isinstance(schema.get("enum"), list):
            names.update(schema["enum"])
        if isinstance(schema.get("const"), str | int | float):
            names.add(schema["const"])
        return schema

    for major in CLIENTS:
        json.loads(_schema_path(major).read_text(), object_hook=collect)
    return names


@cache
def _definitions(major):
    return json.loads(_schema_path(major).read_text())["definitions"]


@cache
def _validator(major, kind):
    definitions = _definitions(major)

    def resolve(schema):
        while "$ref" in schema:
            schema = definitions[unquote(schema["$ref"].rpartition("/")[2])]
        return schema

    def follow(validator, reference, instance, schema):
        yield from validator.descend(instance, resolve(schema))

    def could_match(validator, schema, instance):
        if "anyOf" in schema:
            return any(could_match(validator, resolve(branch), instance) for branch in schema["anyOf"])
        if isinstance(schema.get("type"), str) and not validator.is_type(instance, schema["type"]):
            return False
        if not isinstance(instance, dict):
            return True
        if "type" in schema.get("required", ()) and "type" not in instance:
            return False
        fields = schema.get("properties", {})
        if "type" in instance and fields.get("type", {}).get("const", instance["type"]) != instance["type"]:
            return False
        return schema.get("additionalProperties") is not False or instance.keys() <= fields.keys()

    def declares_type(schema, instance):
        declared = schema.get("properties", {}).get("type", {})
        return isinstance(instance, dict) and "const" in declared and declared["const"] == instance.get("type")

    def any_of(validator, branches, instance, schema):
        # The stock keyword descends into all of some 90 branches at each level, and then names no cause.
        branches = [resolve(branch) for branch in branches]
        candidates = [branch for branch in branches if declares_type(branch, instance)]
        candidates += [branch for branch in branches if could_match(validator, branch, instance)]
        failures = []
        for branch in candidates:
            errors = list(validator.descend(instance, branch))
            if not errors:
                return
            failures.append(errors)
        yield from failures[0] if failures else [ValidationError(f"{instance!r} is of no known form")]

    extended = validators.extend(Draft7Validator, {"$ref": follow, "anyOf": any_of})
    return extended(definitions["Bodies"]["properties"][kind])


def _schema_path(major):
    return FOLDER / f"elasticsearch-{CLIENTS[major]}.json"


def _search_fields(client):
    """The client's own list of the search parameters that go in the body."""
    source = (client / "lib/api/api/search.js").read_text()
    names = re.search(r"(?:acceptedBody =|body:) \[(.*?)\]", source, re.S)[1]
    return " | ".join(re.findall(r"'\w+'", names))


def _with_lost_strings(schema, client):
    """The generator drops `string` from a union with number literals, such as `string | -1 | 0`."""
    types = (client / "lib/api/types.d.ts").read_text()
    definitions = schema["definitions"]
    for name, union in re.findall(r"^export type (\w+) = (.*);$", types, re.M):
        if "string" in union.split(" | ") and "enum" in definitions.get(name, {}):
            definitions[name] = {"anyOf": [{"type": "string"}, definitions[name]]}
    return schema


def build():
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=FOLDER) as name:
        work = Path(name)
        clients = [f"client{major}@npm:@elastic/elasticsearch@{exact}" for major, exact in CLIENTS.items()]
        npm = [
            "npm",
            "install",
            "--prefix=.",
            "--ignore-scripts",
            "--no-audit",
            "--no-fund",
            "--loglevel=error",
        ]
        subprocess.run([*npm, *clients, *GENERATOR], cwd=work, check=True)
        for major in CLIENTS:
            client = work / "node_modules" / f"client{major}"
            fields = _search_fields(client)
            (work / "bodies.ts").write_text(BODY_TYPES.format(major=major, search_fields=fields))
            generator = [
                work / "node_modules/.bin/ts-json-schema-generator",
                "--no-type-check",
                "--jsDoc=none",
            ]
            arguments = ["--path=bodies.ts", "--type=Bodies", "--out=schema.json"]
            subprocess.run([*generator, *arguments], cwd=work, check=True)
            schema = json.loads((work / "schema.json").read_text())
            (work / "schema.json").write_text(json.dumps(_with_lost_strings(schema, client)))
            (work / "schema.json").replace(_schema_path(major))


if __name__ == "__main__" and not available():
    try:
        build()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Cannot build the schemas, which needs Node.js 18 or newer and npm: {error}")
