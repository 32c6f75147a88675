"""What is made from run folders: the HTML report, its spreadsheet, and trajectories for fine-tuning."""
