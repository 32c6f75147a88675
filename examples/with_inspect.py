"""Pass an episode in Inspect, with its mock model: python examples/with_inspect.py

With a real one: inspect eval portalsim/portal -T tasks=smoke --model PROVIDER/MODEL
"""

import tempfile

import inspect_ai
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from recorded import SEED, TASK, reference_actions

replies = [ModelOutput.for_tool_call("mockllm/model", "use_computer", action) for action in reference_actions()]
for reply in replies:
    reply.usage = ModelUsage()  # Or the mock downloads a tokenizer to count with.

with tempfile.TemporaryDirectory() as folder:
    [log] = inspect_ai.eval(
        "portalsim/portal",
        task_args={"tasks": TASK, "seeds": SEED},
        model=get_model("mockllm/model", custom_outputs=replies),
        log_dir=folder,
        display="none",
    )
    verdict = log.samples[0].scores["verdict"]
print(verdict.metadata["status"], verdict.value["score"])
