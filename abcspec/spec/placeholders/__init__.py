"""Filling in `run.command` so that a task's values stay text."""
