"""The intents that work a list which may have more than one page."""

from .intents import Click, ClickIfThere, Intents, ScrollPage

_NEXT_PAGE = ClickIfThere("Next")


def look_over() -> Intents:
    """Look at every page of the list that is on the screen."""
    yield ScrollPage()
    while (yield _NEXT_PAGE):
        yield ScrollPage()


def click_in_list(click: Click) -> Intents:
    """Click a link in the list that is on the screen, turning its pages until the link is there."""
    while not (yield ClickIfThere(*click)):
        if not (yield _NEXT_PAGE):
            yield click  # The executor is stuck, and says what the page shows instead.
            return
