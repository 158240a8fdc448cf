"""Untrusted: reads statements and proof files, and finds the steps that the kernel replays."""
