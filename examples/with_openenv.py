"""Pass an episode through OpenEnv's client: python examples/with_openenv.py URL

The server at URL must serve the task, as one that `portalsim export-tasks smoke --format openenv` writes does.
"""

import sys

from recorded import SEED, TASK, reference_actions

from portalsim.bridges.openenv import PortalAction, PortalClient

actions = reference_actions()
with PortalClient(base_url=sys.argv[1]).sync() as env:
    step = env.reset(task=TASK, seed=SEED)
    print(step.observation.goal)
    for action in actions:  # Your policy goes here.
        step = env.step(PortalAction(actions=action))
print(step.observation.result["status"], step.reward)
