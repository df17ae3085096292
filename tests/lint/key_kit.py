"""Runs the rules about answer keys in the test's own process."""

from abcspec.api import lint_spec

KEY_RULES = {
    "answer-in-inputs", "answer-not-a-choice", "conflicting-tasks", "damaged-answer", "forbidden-answer",
    "invalid-call", "predictable-answer", "repeated-option",
}  # fmt: skip


def key_findings(project, rows=None, grader=None, environments=(), **tasks):
    if rows is not None:
        project.tasks(rows)
    grader = {"type": "answer"} | (grader or {})
    spec = project.spec(tasks={"from": "tasks.jsonl"} | tasks, graders=[grader], environments=list(environments))
    return [finding for finding in lint_spec(spec) if finding.rule in KEY_RULES]


def accused(findings):
    """Each rule that fails, with its tasks."""
    return [(finding.rule, *finding.tasks) for finding in findings if finding.fails]
