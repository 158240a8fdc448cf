"""The command: options in, text or JSON out."""
