class MyAgent:
    """Looks the work item up, then stops. Put your model where the plan is."""

    def __init__(self):
        self.plan = None

    def act(self, observation):
        # observation.screenshot is a PNG, and observation.error says if the last action was bad.
        if self.plan is None:
            number = observation.goal.split()[2]
            self.plan = [
                {"type": "click", "x": 1060, "y": 53},
                {"type": "type", "text": number, "enter": True},
            ]
        return self.plan.pop(0) if self.plan else {"type": "done", "message": "I opened it."}
