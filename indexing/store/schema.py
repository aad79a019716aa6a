"""The indices: their names, mappings and format version."""

from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum

from config.settings import EngineSettings
from indexing.store.analysis import LANGUAGES, analysis
from indexing.store.connection import Client, EngineError
from indexing.store.index import Json

FORMAT = 2
TEXT_PARTS = ("title", "headings", "terms", "body", "anchors", "rest")
LONG_PARTS = (*TEXT_PARTS[1:], "fragments")


class Kind(StrEnum):
    PAGES = "pages"
    URLS = "urls"
    LINKS = "links"
    COPIES = "copies"
    CLAIMS = "claims"
    VECTORS = "vectors"
    TABLES = "ledger"
    USAGE = "visits"


# Whoever finishes writing refreshes. These only bound how late others see a crawl that is under way.
_REFRESH = {Kind.PAGES: "3s", Kind.VECTORS: "3s", Kind.TABLES: "1s", Kind.USAGE: "1s"}


def _typed(kind: str, names: str, **options: object) -> Json:
    return {name: {"type": kind, **options} for name in names.split()}


def _text(part: str, analyzer: str) -> Json:
    similarity = "long_text" if part in LONG_PARTS else "BM25"
    for_queries = analyzer if analyzer == "exact" else f"{analyzer}_query"
    return {"type": "text", "analyzer": analyzer, "search_analyzer": for_queries, "similarity": similarity}


def _page_properties() -> Json:
    # A page's text is stored once, under its language, and copied to the fields that all languages share.
    stemmed = {
        code: {
            "properties": {part: _text(part, f"stemmed_{code}") | {"copy_to": f"exact.{part}"} for part in TEXT_PARTS}
        }
        for code in LANGUAGES
    }
    return {
        **_typed(
            "keyword", "url site host place folders file_type language stemmer cluster recipe readers anchor_rules"
        ),
        **_typed(
            "keyword",
            "written_in domains symbols title_key short_names heading_keys home_keys scopes",
            doc_values=False,
        ),
        **_typed("keyword", "content_hash minhash names signals_hash", index=False),
        **_typed("keyword", "version"),
        **_typed("long", "checksum", index=False),
        **_typed("float", "pagerank authority"),
        **_typed("date", "published", format="epoch_second"),
        **_typed("double", "expires"),
        **_typed("boolean", "is_home demoted has_near_duplicates"),
        "fragments": _text("fragments", "exact"),
        "path": _text("path", "stemmed_en"),
        "text": {"properties": stemmed},
        "exact": {"properties": {part: _text(part, "exact") for part in TEXT_PARTS}},
    }


def _properties(kind: Kind) -> Json:
    if kind is Kind.PAGES:
        return _page_properties()
    return {
        Kind.URLS: _typed("keyword", "site host status reason alias_of canonical")
        | _typed("double", "due_at visited_at priority")
        | _typed("integer", "failures depth")
        | _typed("boolean", "is_listing listed leaving"),
        Kind.LINKS: _typed("keyword", "site") | _typed("keyword", "targets", doc_values=False),
        Kind.COPIES: _typed("keyword", "site shuffle part_of"),
        Kind.CLAIMS: _typed("keyword", "site"),
        Kind.VECTORS: _typed("keyword", "site model")
        | _typed("keyword", "url version", index=False)
        | _typed("long", "checksum count", index=False)
        | _typed("boolean", "is_complete"),
        Kind.TABLES: _typed("keyword", "kind") | _typed("long", "checksum", index=False),
        Kind.USAGE: _typed("keyword", "kind query url") | _typed("double", "at seconds") | _typed("integer", "total"),
    }[kind]


def definition(kind: Kind, engine: EngineSettings) -> Json:
    settings: Json = {
        "number_of_shards": 1 if kind is Kind.TABLES else engine.shards,
        "refresh_interval": _REFRESH.get(kind, "60s"),
        "max_inner_result_window": 1000,
    }
    if engine.replicas is None:
        settings["auto_expand_replicas"] = "0-1"
    else:
        settings["number_of_replicas"] = engine.replicas
    if kind is Kind.PAGES:
        # A long page is more often thorough than padded, so length counts against it less than usual.
        settings |= {"analysis": analysis(), "similarity": {"long_text": {"type": "BM25", "k1": 0.9, "b": 0.45}}}
    mappings = {"dynamic": False, "_meta": {"format": FORMAT, "kind": kind}, "properties": _properties(kind)}
    return {"settings": settings, "mappings": mappings}


def alias(prefix: str, kind: Kind) -> str:
    return f"{prefix}-{kind}"


def existing(client: Client, prefix: str) -> dict[Kind, tuple[str, int]]:
    """The index behind each alias, and its format."""
    names = [alias(prefix, kind) for kind in Kind]
    found = client.indices.get_mapping(index=names, ignore_unavailable=True, filter_path="*.mappings._meta").body
    metas = {name: index["mappings"]["_meta"] for name, index in found.items()}
    return {Kind(meta["kind"]): (name, meta["format"]) for name, meta in metas.items() if "kind" in meta}


def prepare(client: Client, prefix: str, engine: EngineSettings) -> int:
    """Create whichever indices are missing, and return the oldest format. A newer one is refused untouched."""
    present = existing(client, prefix)
    for name, version in present.values():
        if version > FORMAT:
            raise EngineError(f"{name} has format {version}, from a newer Silkline than this one: upgrade")
    if missing := [kind for kind in Kind if kind not in present]:
        with ThreadPoolExecutor(len(missing)) as pool:
            list(pool.map(lambda kind: _create(client, prefix, kind, engine), missing))
    return min((version for _, version in present.values()), default=FORMAT)


def block_writes(client: Client, indices: list[str], blocked: bool) -> None:
    if blocked:  # unlike the setting, this waits for the writes that are under way
        client.indices.add_block(index=",".join(indices), block="write")
    else:
        client.indices.put_settings(index=indices, settings={"index.blocks.write": None})


def _create(client: Client, prefix: str, kind: Kind, engine: EngineSettings) -> None:
    name = f"{alias(prefix, kind)}-1"
    try:
        client.indices.create(index=name, aliases={alias(prefix, kind): {}}, **definition(kind, engine))
    except EngineError as error:
        if error.kind != "resource_already_exists_exception":
            raise
        client.cluster.health(index=name, wait_for_status="yellow")  # another command is creating it
