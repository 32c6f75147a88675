"""The script of Harbor's oracle, which makes each of the reference solution's calls as an agent would.

It runs in the agent's container, so it uses the standard library alone. Usage: solve.py ADDRESS KEY_FILE
"""

import json
import sys
from itertools import count
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

_OPENER = build_opener(ProxyHandler({}))


def post(url: str, body: object, **headers: str) -> Any:
    """Send JSON to the sidecar, past any proxy, and return its reply."""
    headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    with _OPENER.open(Request(url, json.dumps(body).encode(), headers)) as reply:
        return json.load(reply)


def solve(address: str, key: str) -> None:
    """Ask the sidecar for the solution's next call, and make it, until there is none."""
    for number in count(1):
        call = post(f"{address}/solution", {}, Authorization=f"Bearer {key}")
        if call is None:
            return
        print(json.dumps(call), flush=True)
        reply = post(f"{address}/mcp", {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call})
        if "error" in reply or reply["result"].get("isError"):
            sys.exit(f"call {number} was refused: {reply.get('error') or reply['result']['content'][0]['text']}")


if __name__ == "__main__":
    solve(sys.argv[1], Path(sys.argv[2]).read_text("ascii").strip())
