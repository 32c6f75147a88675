"""What a judge is asked about an episode's free text, and how its answer is read. Nothing here calls a model."""
