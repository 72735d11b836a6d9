"""duckhui and other miners side by side: `python -m benchmarks.peers --help`."""
