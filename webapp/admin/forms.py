"""Reading the admin forms, into the same models that check the configuration file."""

from typing import Any, TypeVar

from flask import flash, redirect, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError

from config.errors import SilklineError
from config.validation import first_problem
from webapp.services import services

Model = TypeVar("Model", bound=BaseModel)
_SEPARATORS = dict.fromkeys(("groups", "keywords", "words"), ",") | dict.fromkeys(
    ("include", "exclude", "allow_actions", "urls"), "\n"
)


def read_form(model: type[Model], **fixed: Any) -> Model:
    """A field that is left empty takes its default."""
    values: dict[str, Any] = {}
    for name in model.model_fields.keys() & request.form.keys():
        text = request.form[name].strip()
        if name in _SEPARATORS:
            values[name] = [part.strip() for part in text.split(_SEPARATORS[name]) if part.strip()]
        elif text:
            values[name] = text
    try:
        return model.model_validate(values | fixed)
    except ValidationError as error:
        raise SilklineError(first_problem(error)) from None


def done(message: str, endpoint: str, **values: Any) -> ResponseReturnValue:
    services().cache.forget_snapshot()
    flash(message)
    return redirect(url_for(endpoint, **values), 303)
