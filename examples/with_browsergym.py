"""Work a task through BrowserGym, by the ids in its accessibility tree: python examples/with_browsergym.py

The patient's therapy was too short for the payer's policy, so the script puts the referral on hold.
"""

import re

import gymnasium
from browsergym.utils.obs import flatten_axtree_to_str  # pyright: ignore[reportMissingImports]

import portalsim.bridges.browsergym  # noqa: F401  # Registers the tasks.


def tree(observation):
    """Return the observation's accessibility tree as text."""
    return flatten_axtree_to_str(observation["axtree_object"])


def find(observation, role, name):
    """Return the id and the full name of the first element that has this role, and whose name starts with `name`."""
    return re.search(rf"\[(\w+)\] {role} '({name}[^']*)'", tree(observation)).groups()


def hold(env, observation):
    """Open the goal's referral, and put it on hold."""

    def do(action, role, name, *values):
        nonlocal observation
        observation, *_ = env.step(f"{action}({', '.join(map(repr, (find(observation, role, name)[0], *values)))})")
        assert not observation["last_action_error"], observation["last_action_error"]

    do("fill", "textbox", "Find", re.search(r"RF\d+", observation["goal"])[0])
    do("press", "textbox", "Find", "Enter")
    do("click", "link", "Place on hold")
    provider = re.search(r"Ordered by \S+ ([^,]+)", tree(observation))[1]
    do("select_option", "combobox", "Reason", "Payer criteria not met")
    do("select_option", "combobox", "Deciding record", find(observation, "option", "[^']*Physical therapy")[1])
    do("select_option", "combobox", "Route to", find(observation, "option", provider)[1])
    do("click", "button", "Place on hold")


if __name__ == "__main__":
    with gymnasium.make("browsergym/portalsim.lumbar-mri.therapy-too-short") as env:
        observation, info = env.reset(seed=1)
        hold(env, observation)
        observation, reward, terminated, truncated, info = env.step("send_msg_to_user('The referral is on hold.')")
    print(info["task_info"]["result"]["status"], reward)
