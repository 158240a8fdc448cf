"""What `claim` does: its methods, their shares of the time, and the answer."""
