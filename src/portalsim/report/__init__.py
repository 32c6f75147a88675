"""What is made from run folders: the HTML report, its spreadsheet, and samples for fine-tuning."""
