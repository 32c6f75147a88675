"""Starting `portalsim serve`, and making HTTP requests to it."""

import contextlib
import json
import os
import re
import subprocess
import sys
import urllib.error
import urllib.request

TOKEN = "s3cret+"


def http(url, body=None, method=None, **headers):
    """Make a request, and return its status and its body, parsed if it is JSON. `TOKEN` is the default."""
    headers.setdefault("Authorization", f"Bearer {TOKEN}")
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        response = opener.open(urllib.request.Request(url, data, headers, method=method), timeout=60)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        content = response.read()
    return response.status, json.loads(content) if "json" in response.headers.get("Content-Type", "") else content


@contextlib.contextmanager
def serving(folder, *arguments, token=TOKEN, **options):
    """Run `portalsim serve` on a free port. Yield its address and its process, whose `link` is the one it printed."""
    command = [sys.executable, "-P", "-m", "portalsim", "serve", "--port", "0", *arguments]
    options["env"] = {**options.get("env", os.environ), "PORTALSIM_TOKEN": token}
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            process.link, address = re.search(r"(http://[^/]+)\S*", process.stdout.readline()).group(0, 1)
            yield address, process
        finally:
            process.terminate()
