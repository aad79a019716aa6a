"""The one kind of error that is shown to the operator."""


class SilklineError(Exception):
    """A failure whose message names the cause in one line. Commands print it with no traceback."""
