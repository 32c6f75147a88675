"""Pass an episode through Gymnasium: python examples/with_gymnasium.py"""

import json

import gymnasium
from recorded import SEED, TASK, reference_actions

with gymnasium.make("portalsim:portalsim/Portal-v0", tasks=TASK) as env:
    observation, info = env.reset(options={"seed": SEED})
    print(observation["goal"], observation["screenshot"].shape)
    for action in reference_actions():  # Your policy goes here.
        observation, reward, terminated, truncated, info = env.step(json.dumps(action))
        if terminated or truncated:
            break
print(info["result"].status, reward)
