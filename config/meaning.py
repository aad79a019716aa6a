"""Which sentence model searches by meaning. `[meaning]` in the configuration file sets it."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo, field_validator, model_validator

from config.sites import Section, Texts

NO_MODEL = "none"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class MeaningSettings(Section):
    model: str = DEFAULT_MODEL  # a name on the Hugging Face hub, a folder, or "none"
    revision: str = ""
    file: str = "onnx/model_quantized.onnx"
    languages: Texts = ("en",)  # that the model reads; empty for all
    max_scanned: int = Field(default=1_500_000, ge=0)  # passages; past this, meaning only re-scores

    @property
    def is_on(self) -> bool:
        return self.model != NO_MODEL

    @property
    def folder(self) -> Path | None:
        return Path(self.model) if Path(self.model).is_absolute() else None

    @property
    def pinned_revision(self) -> str:
        return self.revision or (DEFAULT_REVISION if self.model == DEFAULT_MODEL else "main")

    @field_validator("languages")
    @classmethod
    def _read_languages(cls, tags: tuple[str, ...]) -> tuple[str, ...]:
        codes = tuple(re.split("[-_]", tag.strip().lower())[0] for tag in tags)
        if wrong := [code for code in codes if not re.fullmatch("[a-z]{2}", code)]:
            raise ValueError(f'{wrong[0]!r} is not a two-letter language code, such as "en"')
        return codes

    @model_validator(mode="before")
    @classmethod
    def _read_model(cls, values: Any, info: ValidationInfo) -> Any:
        if not isinstance(values, dict) or not isinstance(model := values.get("model"), str):
            return values
        model = model.strip()
        if model.lower() == NO_MODEL:
            return values | {"model": NO_MODEL}
        folder = (info.context or {}).get("folder", Path.cwd()) / Path(model).expanduser()
        if model and folder.is_dir():
            return values | {"model": str(folder)}
        if not _HUB_NAME.fullmatch(model):
            raise ValueError(f'model: {model!r} is not a folder, a name on the hub such as {DEFAULT_MODEL}, or "none"')
        return values | {"model": model}
