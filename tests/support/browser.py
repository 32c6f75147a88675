"""Acting in an episode's real browser, and reading its page."""

from contextlib import suppress

from portalsim.agent_driver.executors.pointer import PointerExecutor


def point(episode, *intents):
    """Carry out intents in an episode's real browser, by coordinates, and return the last text read."""
    inner = episode._episode

    async def go():
        executor = PointerExecutor(inner.screen)
        for intent in intents:
            async for action in executor.actions_for(intent):
                assert (await inner.step(action)).error is None
        return executor.text_read

    return episode._simulator._wait(go())


def play(episode, intents):
    """Carry out a generator's intents by coordinates, and send it the text that each reads."""
    with suppress(StopIteration):
        intent = next(intents)
        while True:
            intent = intents.send(point(episode, intent))


def in_page(episode, expression):
    """Evaluate JavaScript with `page` as the front tab's document."""
    script = f"(async page => {expression})(desktop.front().contentDocument)"
    return episode._simulator._wait(episode._episode.screen.evaluate(script))
