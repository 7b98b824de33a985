"""Each module runs as `python -m benchmarks.NAME`. docs/performance.md has the commands and the data."""
