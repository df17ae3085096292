"""Adapters that run in the benchmark's own interpreter, with the standard library and their harness alone.

Each loads the task that ABCSPEC_HARNESS names as it is imported, so that forked workers are warm. `describe` gives
the records and the graders; `grade(task, submission)` calls the scorer that ABCSPEC_SCORER names.
"""
