"""What `scrapy crawl -O FILE` writes: one plain record for each page that was fetched and indexed."""

from datetime import UTC, datetime
from typing import Any

from scrapy.exceptions import DropItem
from scrapy.exporters import CsvItemExporter

from indexing.lifecycle.outcomes import Extracted, Visit
from indexing.records.url_state import Status
from indexing.spreadsheets import inert
from indexing.wording import last_outcome


class ExportPipeline:
    def process_item(self, visit: Visit) -> dict[str, Any]:
        if not isinstance(visit.outcome, Extracted) or visit.state.status is not Status.INDEXED:
            raise DropItem(last_outcome(visit.state) or type(visit.outcome).__name__)
        page = visit.outcome.extraction.page
        return {
            "url": page.url,
            "title": page.title,
            "text": page.body,
            "language": page.language,
            "published": page.published and datetime.fromtimestamp(page.published, UTC).isoformat(),
            "content_hash": page.content_hash,
        }


class SpreadsheetSafeExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return inert(value) if isinstance(value, str) else super().serialize_field(field, name, value)
