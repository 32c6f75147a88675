"""Work a task through BrowserGym, by the ids in its accessibility tree: python examples/with_browsergym.py

The patient's therapy was too short for the payer's policy, so the script puts the referral on hold.
"""

import re

import gymnasium
from browsergym.utils.obs import flatten_axtree_to_str

import portalsim.bridges.browsergym  # noqa: F401


def tree(seen):
    return flatten_axtree_to_str(seen["axtree_object"])


def find(seen, role, name):
    """The id and the name of the first element with this role whose name starts so."""
    return re.search(rf"\[(\w+)\] {role} '({name}[^']*)'", tree(seen)).groups()


def hold(env, seen):
    def do(action, role, name, *values):
        nonlocal seen
        seen, *_ = env.step(f"{action}({', '.join(map(repr, (find(seen, role, name)[0], *values)))})")
        assert not seen["last_action_error"], seen["last_action_error"]

    do("fill", "textbox", "Find", re.search(r"RF\d+", seen["goal"])[0])
    do("press", "textbox", "Find", "Enter")
    do("click", "link", "Place on hold")
    provider = re.search(r"Ordered by \S+ ([^,]+)", tree(seen))[1]
    do("select_option", "combobox", "Reason", "Payer criteria not met")
    do("select_option", "combobox", "Deciding record", find(seen, "option", "[^']*Physical therapy")[1])
    do("select_option", "combobox", "Route to", find(seen, "option", provider)[1])
    do("click", "button", "Place on hold")


if __name__ == "__main__":
    with gymnasium.make("browsergym/portalsim.lumbar-mri.therapy-too-short") as env:
        seen, info = env.reset(seed=1)
        hold(env, seen)
        seen, reward, terminated, truncated, info = env.step("send_msg_to_user('The referral is on hold.')")
    print(info["task_info"]["result"]["status"], reward)
