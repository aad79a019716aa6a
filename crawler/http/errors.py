"""How a request ends without a response."""

from indexing.lifecycle.outcomes import Deferred, Listed, Verdict
from indexing.records.reasons import Failure, Reason


class Interrupted(Exception):
    """Ends a request early, with the outcome that takes the place of a response."""

    def __init__(self, outcome: Verdict | Failure | Deferred | Listed) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def as_failure(self) -> Failure:
        """For a request that another one was waiting for, such as that for robots.txt."""
        if isinstance(self.outcome, Verdict):
            return Failure(self.outcome.reason, self.outcome.detail)
        return self.outcome if isinstance(self.outcome, Failure) else Failure(Reason.BACKING_OFF)


class FetchFailed(Interrupted):
    def __init__(self, reason: Reason, detail: str = "", worth_retrying: bool = False) -> None:
        self.failure, self.worth_retrying = Failure(reason, detail), worth_retrying
        super().__init__(self.failure)
