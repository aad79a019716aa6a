"""How a request ends without a response."""

from indexing.lifecycle.outcomes import Deferred, Failure, Listed, Verdict


class Interrupted(Exception):
    """Ends a request early, with the outcome that takes the place of a response."""

    def __init__(self, outcome: Verdict | Failure | Deferred | Listed) -> None:
        super().__init__(outcome)
        self.outcome = outcome


class FetchFailed(Interrupted):
    def __init__(self, reason: str, worth_retrying: bool = False, timed_out: bool = False) -> None:
        super().__init__(Failure(reason))
        self.reason, self.worth_retrying, self.timed_out = reason, worth_retrying, timed_out
