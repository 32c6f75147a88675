"""Pass an episode as an MCP client: python examples/with_mcp.py"""

import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path

from mcp import Client, StdioServerParameters
from recorded import SEED, TASK, reference_actions


async def play(actions, folder):
    arguments = ["-P", "-m", "portalsim", "mcp", TASK, "--seeds", str(SEED), "--out", folder]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        task_text, screenshot = (await client.call_tool("start_episode")).content
        print(task_text.text, screenshot.mime_type)
        for action in actions:  # Your model goes here. The last action is `done`.
            await client.call_tool("use_computer", action)


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(play(reference_actions(), folder))
    result = json.loads(Path(folder, "results.jsonl").read_text("utf-8"))
print(result["status"], result["score"])
