"""Benchmarks against a real server. docs/performance.md has the commands and the current figures."""
