"""Documents: composed as pages of blocks, drawn on demand, and traced back from their content."""
