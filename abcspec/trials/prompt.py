"""What the agent is told at the start of each turn."""

from abcspec.spec.graders import ANSWER_SLOT
from abcspec.trials.log import History
from abcspec.trials.plan import TrialPlan, TrialTask

_RECENT = 10
_FORMS = {
    "text": "your answer, as text",
    "code": "source code",
    "patch": "a patch",
    "actions": "a JSON list of actions",
    "file": "the text that the task asks for",
    "data": "JSON",
}
_SCRIPT = "a shell script that does the whole task; it is run in a new container, and then tested"


def prompt(plan: TrialPlan, assignment: TrialTask, history: History) -> str:
    """Whole on every turn, since an agent may remember nothing of the last."""
    suite, task = assignment
    grader = suite.grader
    form = _SCRIPT if suite.runs_folders else _FORMS[grader.submission]
    if grader.template != ANSWER_SLOT:
        form += f", in the form `{grader.hand_in('<answer>')}`"
    rules = [
        f"Run `submit FILE` to have a file graded. It must hold {form}.",
        f"The command prints the score{' and feedback' * plan.gives_feedback}, as JSON.",
        f"{'Lower' if assignment.lower_is_better else 'Higher'} is better, and your best score counts.",
        "Submit early, and keep improving until your budget is spent.",
        f"The budget is {plan.budget}; `submit --status` shows how much is spent.",
        "If your shell does not find `submit`, run it as `$ABCSPEC_SUBMIT`.",
    ]
    if plan.budget.is_reported:
        rules.append("End your turn after each submission, so that its cost can be counted. You will be resumed.")
    parts = [suite.task_set.settings.instructions, task.prompt, "## Submitting", " ".join(rules)]
    if history.turns:
        parts += ["## So far", _progress(plan, history)]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _progress(plan: TrialPlan, history: History) -> str:
    text = f"You have spent {history.spent:,.6g} of {plan.budget}, so go on. Your files are as you left them."
    if not history.scores:
        return f"{text} You have not submitted anything yet."
    recent = ", ".join("none" if score is None else f"{score:.10g}" for score in history.scores[-_RECENT:])
    best = "" if history.best is None else f" Your best is {history.best:.10g}."
    return f"{text} Your latest scores, oldest first: {recent}.{best}"
