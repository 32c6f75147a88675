"""The description that each workflow gives of itself."""

from dataclasses import dataclass

from ..schema import Row


@dataclass(frozen=True)
class Workflow:
    """One line of work, such as prior authorization. Each top-level folder keeps its part under `workflows/`."""

    name: str
    """The name as scenario files and the command line spell it, such as `prior-auth`."""
    title: str
    summary: str
    """One sentence for the start page."""
    item: type[Row]
    """The class of the row that holds one piece of its work, such as a referral."""
    item_kind: str
    """What a scenario file calls that row, after `is:`."""
    queue: str
    """The EHR's link to the list of those rows. In lower case, it names that list's blueprint."""
    deadline: str = ""
    """The heading of that list's column of deadlines."""

    @property
    def module(self) -> str:
        """The name of its folder or module under each `workflows/`, such as `prior_auth`."""
        return self.name.replace("-", "_")
