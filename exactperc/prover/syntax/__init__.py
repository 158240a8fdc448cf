"""Reading statements and proof files. Text is parsed, never executed."""
