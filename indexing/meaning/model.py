"""The sentence model, run on this machine through ONNX Runtime."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy
import xxhash

from config.errors import SilklineError
from config.logs import say
from config.meaning import MeaningSettings
from indexing.records.vectors import Vectors
from indexing.urls import digest

MAX_TOKENS = 192
TOKENIZER = "tokenizer.json"
_SPREAD = 6  # a component is kept up to this many times the typical one


class ModelUnavailable(SilklineError):
    pass


class Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # its builds report to their maker unless told so before they load
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads with a batch each do better than threads that share one
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        tokenizers.set_max_threads(1)
        loaded = tokenizers.Tokenizer.from_file(str(tokenizer))
        loaded.padding = tokenizers.Padding()
        loaded.truncation = tokenizers.Truncation(max_length=MAX_TOKENS)
        self._tokenizer = loaded.compile()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text: the mean of its tokens' states, scaled to `length`."""
        encoded = self._tokenizer.encode_batch(list(texts))
        ids = numpy.array([text.ids for text in encoded], numpy.int64)
        mask = numpy.array([text.attention_mask for text in encoded], numpy.int64)
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": numpy.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        sums = numpy.einsum("tkd,tk->td", states, mask.astype(states.dtype))
        scaled = sums * (length(sums.shape[1]) / numpy.linalg.norm(sums, axis=1, keepdims=True))
        rounded: Vectors = scaled.round().clip(-127, 127).astype(numpy.int8)
        return rounded


def length(dimensions: int) -> float:
    """Every vector is this long, so that a dot product of bytes over its square is a cosine."""
    return float(127 * dimensions**0.5 / _SPREAD)


@cache
def model_key(settings: MeaningSettings) -> str:
    """Vectors of different keys cannot be compared."""
    if settings.folder and (weights := settings.folder / settings.file).is_file():
        return xxhash.xxh3_128_hexdigest(weights.read_bytes())
    return digest(settings.model, settings.pinned_revision, settings.file)


@cache
def load_model(settings: MeaningSettings) -> Model:
    try:
        model = Model(_file(settings, settings.file), _file(settings, TOKENIZER))
        model.embed(["A model of another kind fails here, and not in a search."])
    except Exception as error:  # the hub, the runtime and the tokenizer share no narrower class
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelUnavailable(
            f"Search goes on by words alone, since the model {settings.model} cannot be had: {cause}"
        ) from None
    return model


def _file(settings: MeaningSettings, name: str) -> Path:
    if settings.folder:
        return (settings.folder / name).resolve(strict=True)
    from huggingface_hub import try_to_load_from_cache

    # Asking the hub whether a file has changed would tell it of every start.
    if isinstance(kept := try_to_load_from_cache(settings.model, name, revision=settings.pinned_revision), str):
        return Path(kept)
    from huggingface_hub import hf_hub_download

    say(f"Downloading {name} of the model {settings.model}.")
    return Path(hf_hub_download(settings.model, name, revision=settings.pinned_revision))
