"""The app of `portalsim serve`, in the test's own process."""

from contextlib import closing, contextmanager
from types import SimpleNamespace

from portalsim.agent_driver.driver import Driver
from portalsim.web import create_app
from portalsim.web.episodes import Limits
from portalsim.web.scenario_cache import ScenarioCache
from portalsim.web.sessions import Sessions

from support import TOKEN

TASK = "lumbar-mri/therapy-too-short"


@contextmanager
def served(folder, **limits):
    """Open a server on `folder`, with a test client and a clock that moves only by `after(seconds)`."""
    now = [0]
    with closing(Sessions(Driver(), folder, ScenarioCache([]), Limits(clock=lambda: now[0], **limits))) as sessions:
        client = create_app(sessions, TOKEN).test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {TOKEN}"

        def after(seconds):
            now[0] += seconds
            sessions.episodes.suspend_idle()

        def post(*path, body=None):
            return client.post("/".join(["/api/episodes", *path]), json=body)

        def start(**more):
            return post(body={"task": TASK, **more})

        yield SimpleNamespace(sessions=sessions, client=client, after=after, post=post, start=start)
