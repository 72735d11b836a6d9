"""What a running job must heed: its budget, Ctrl-C, and whoever watches its progress."""
