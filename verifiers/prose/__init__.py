"""The prompt that a judge gets about an episode's free text, and the reading of its answer. Nothing here calls a model.

`texts` gathers what the agent wrote, `record` writes the facts to hold it against, `questions` joins the two into a
prompt, and `answer` parses the reply.
"""
