"""Runs the Inspect task with a mock model."""

from concurrent.futures import ThreadPoolExecutor


def evaluate(reply, folder, options=None, **arguments):
    """Run the task with `arguments`, and return the log and its samples. `options` are Inspect's own.

    `reply(messages, tools)` plays the model. It returns an action, a tool's name with its arguments, a final message,
    or a whole `ModelOutput`.
    """
    import inspect_ai
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    async def model(messages, tools, *_):
        answer = await reply(messages, tools)
        if isinstance(answer, ModelOutput):
            output = answer
        elif isinstance(answer, str):
            output = ModelOutput.from_content("mock", answer)
        else:
            output = ModelOutput.for_tool_call(
                "mock", *(answer if isinstance(answer, tuple) else ("use_computer", answer))
            )
        output.usage = ModelUsage()
        return output

    def run():
        mock, task_args = get_model("mockllm/model", custom_outputs=model), {"out": str(folder / "run"), **arguments}
        eval_options = {"log_dir": str(folder / "log"), "display": "none", **(options or {})}
        [log] = inspect_ai.eval("portalsim/portal", mock, task_args=task_args, **eval_options)
        assert log.status == "success", log.error
        return log, list(log.samples)

    with ThreadPoolExecutor(1) as thread:  # Playwright's fixtures leave a loop running on this one.
        return thread.submit(run).result()
