"""Running the Inspect task with a mock model."""

from concurrent.futures import ThreadPoolExecutor


def evaluate(reply, folder, options=None, **arguments):
    """`reply` takes the messages, and gives an action, last words or a whole output. `options` are Inspect's."""
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    async def model(messages, tools, *_):
        said = await reply(messages, tools)
        if isinstance(said, ModelOutput):
            output = said
        elif isinstance(said, str):
            output = ModelOutput.from_content("mock", said)
        else:
            output = ModelOutput.for_tool_call("mock", *(said if isinstance(said, tuple) else ("use_computer", said)))
        output.usage = ModelUsage()
        return output

    def run():
        mock, given = get_model("mockllm/model", custom_outputs=model), {"out": str(folder / "run"), **arguments}
        more = {"log_dir": str(folder / "log"), "display": "none", **(options or {})}
        [log] = inspect_ai.eval("portalsim/portal", mock, task_args=given, **more)
        assert log.status == "success", log.error
        return log, list(log.samples)

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        return thread.submit(run).result()
