"""What is made from run folders: the report, its spreadsheet, and trajectories."""
