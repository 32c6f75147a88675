"""What is asked: scenario files, the instances drawn from them, and their reference solutions."""
