"""Validation errors in plain words."""

from pydantic import ValidationError


def first_problem(error: ValidationError) -> str:
    """Name the place and the cause, and never the value, which may be a secret."""
    problem = error.errors()[0]
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
    cause = "unknown name" if problem["type"] == "extra_forbidden" else problem["msg"]
    cause = cause.removeprefix("Value error, ").replace("a valid tuple", "a list")
    return f"{place.lstrip('.')}: {cause}" if place else cause
