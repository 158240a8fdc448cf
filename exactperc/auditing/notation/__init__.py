"""From LaTeX mathematics to trees. Nothing here knows what a symbol means."""
