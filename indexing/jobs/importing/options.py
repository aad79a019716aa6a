"""What the operator says of a whole file: what its columns mean, and who may read its rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from config.errors import SilklineError
from config.tables import column_name
from indexing.jobs.importing.row_access import group_names
from indexing.records.access import INHERITED, Access

# Each field, and the columns that fill it unasked, best first.
FIELDS = {
    "id": ("id", "_id"),
    "url": ("url", "link"),
    "title": ("title", "name", "subject"),
    "text": ("text", "body", "content"),
    "html": ("html",),
    "description": ("description", "summary"),
    "published": ("published", "date"),
    "language": ("language", "lang"),
    "groups": ("groups", "group"),
    "private": ("private",),
    "public": ("public",),
    "delete": ("delete",),
}
ACCESS_FIELDS = ("groups", "private", "public")
SEARCHABLE, IGNORED = "searchable", "ignored"


@dataclass(frozen=True)
class ImportOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # column -> a field, SEARCHABLE or IGNORED
    access: Access = INHERITED

    @classmethod
    def parse(
        cls,
        mappings: Iterable[str] = (),
        text: Iterable[str] = (),
        ignore: Iterable[str] = (),
        groups: Sequence[str] = (),
        private: bool = False,
        public: bool = False,
    ) -> "ImportOptions":
        """From the options of the command or the parameters of the API."""
        declared = [*map(_mapping, mappings)]
        declared += [(title, SEARCHABLE) for title in text]
        declared += [(title, IGNORED) for title in ignore]
        columns: dict[str, str] = {}
        for title, meaning in declared:
            if columns.setdefault(column_name(title), meaning) != meaning:
                raise SilklineError(f"the column {title!r} is given two meanings")
        for name in FIELDS.keys() - {"text", *ACCESS_FIELDS}:
            if list(columns.values()).count(name) > 1:
                raise SilklineError(f"only one column can be mapped to {name}")
        return cls(columns, _file_access(groups, private, public))

    @cached_property
    def meanings(self) -> dict[str, str]:
        """Every column that has one. A mapped column takes the place of the usual ones, but no access is dropped."""
        replaced = set(self.columns.values()) - set(ACCESS_FIELDS)
        usual = {column: name for name, columns in FIELDS.items() if name not in replaced for column in columns}
        return usual | dict(self.columns)


NO_OPTIONS = ImportOptions()


def _mapping(text: str) -> tuple[str, str]:
    title, _, name = text.rpartition("=")
    if not title.strip():
        raise SilklineError(f"the mapping {text!r} must be COLUMN=FIELD, such as sku=id")
    if column_name(name) not in FIELDS:
        raise SilklineError(f"the mapping {text!r} names no field; the fields are {', '.join(FIELDS)}")
    return title, column_name(name)


def _file_access(groups: Sequence[str], private: bool, public: bool) -> Access:
    if public and (private or groups):
        raise SilklineError("rows cannot be public and also private or of a group: choose one")
    names: list[str] = []
    for text in groups:
        if not (found := group_names(text)):
            raise SilklineError("a group needs a name")
        names += found
    if public or private or names:
        return Access.of(public, names)
    return INHERITED
