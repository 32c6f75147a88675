"""The choice of a claim's lines on a dispute's forms, which the macro in `kit/dispute_lines.html` draws."""

from portalsim.world.workflows.appeal.rows import Claim

from .forms import Form


def ticked_lines(form: Form, claim: Claim) -> list[int]:
    """List the numbers of the lines that are ticked. A claim's only line has no box, and always counts."""
    return [n for n in range(1, len(claim.lines) + 1) if form[f"lines.{n - 1}"] or len(claim.lines) == 1]
