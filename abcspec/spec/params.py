"""The parameters of each of the nine grader types."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from abcspec.spec.fields import (
    ONE_OR_MANY,
    Count,
    Fact,
    Node,
    Number,
    PerTask,
    Selector,
    Share,
    Size,
    Text,
    existing_files,
    field,
)

Ignorable = Literal["punctuation", "articles", "accents", "spacing", "units", "number_words", "date_format"]
Variation = Literal["type", "shape", "layout", "range"]


class Params(Node):
    """What any grader counts as the same answer. Probes respect it, and hold the grader to it."""

    case_sensitive: bool | None = field("Whether letter case matters. Left out, no probe relies on it.", "O.a.1")
    tolerance: Size | None = field(
        "Numbers this close are equal; 0 compares them exactly, by value. With no tolerance stated, no probe "
        "relies on a difference of 1% or less.",
        "O.a.1",
    )
    relative_tolerance: Size | None = field("Numbers are equal within this share of the answer: 0.01 is 1%.", "O.a.1")
    ordered: bool | None = field(
        "States that answers are lists, all of whose parts are needed, and whether their order matters.",
        "O.a.1",
    )
    separator: str = field("What stands between the parts of a list.", default=", ", min_length=1)
    ignores: list[Ignorable] = field("Other differences that the grader overlooks.", "O.a.1", default=[])
    choices: PerTask[list[Text]] | None = field(
        "The options of a multiple-choice task: a list, or `{field: options}`. An answer may be an option, "
        "its letter or its index.",
        "O.b.2",
        "O.h.2",
    )
    format: Fact = field(
        "The format that the agent is told to answer in, in words; false if it is told none.",
        "O.h.1",
        "O.a.2",
    )


class WholeStringParams(Params):
    """The submission must equal the answer."""

    accepts_equivalents: Fact = field("Other spellings of a right answer pass: 1,000 for 1000.", "O.a.1")
    accepts_extra_words: Fact = field("A right answer passes inside a sentence.", "O.a.2")


class SubstringParams(WholeStringParams):
    """The submission must contain the answer."""

    rejects_negation: Fact = field("`It is not 42` fails where the answer is 42.", "O.b.1")
    rejects_lists: Fact = field("A list of candidates fails, even if one of them is right.", "O.b.2")
    hard_to_guess: Fact = field("The answers are too rich to be guessed.", "O.b.3")


class AnswerParams(Params):
    """A marked final answer is compared, whole, with the key."""

    hard_to_guess: Fact = field("Guessing rarely succeeds.", "O.h.2")
    max_chance: Share = field(
        "The highest share of tasks that a random choice may be expected to pass.", "O.h.2", default=0.34
    )


class JudgeParams(Params):
    """A language model decides."""

    model: Text | None = field("The judge model. Name a dated snapshot, or add `revision`.", "O.c.1")
    revision: Text | None = field("The commit or digest of the model's weights.", "O.c.1")
    temperature: Size | None = field("The judge's sampling temperature.", "O.c.1")
    prompt: str | None = field(
        "What the judge is sent, for `run.chat`. `{prompt}`, `{answer}` and `{submission}` are filled in.",
        "O.c.2",
    )
    accept_word: str = field("The verdict by which a `run.chat` judge passes a submission.", default="CORRECT")
    reject_word: str = field("The verdict by which it fails one.", default="INCORRECT")
    validated: Fact = field(
        "The judge's accuracy, consistency and agreement with people were measured. Say what came out.",
        "O.c.1",
    )
    injection_defence: Fact = field("What keeps a submission from talking the judge into a pass.", "O.c.2")


class UnitTestParams(Params):
    """Tests of single functions decide."""

    tests: Selector | None = field("JMESPath to a task's tests: their source, or a list of names.", "O.d.1")
    test_files: Annotated[list[Annotated[str, AfterValidator(existing_files)]], *ONE_OR_MANY] = field(
        "Files that hold the tests: paths or globs.", "O.d.1", default=[]
    )
    reviewed: Fact = field("Somebody checked that the tests are right. Say who, or how.", "O.d.1")
    strength_measured: Fact = field(
        "The tests' strength was measured, by coverage or mutation. Say what came out.", "O.d.2"
    )
    min_mutation_score: Share | None = field(
        "The share of mutants that the tests must catch. Left out, `mutation` only reports.", "O.d.2", "O.f.1"
    )


class EndToEndParams(UnitTestParams):
    """Tests of whole workflows decide."""

    covers_relevant_code: Fact = field("The tests reach all the code that matters.", "O.f.1")
    deterministic: Fact = field("The same submission always gets the same verdict.", "O.f.2")


class FuzzParams(Params):
    """Outputs on generated inputs are compared with a reference's."""

    trials: Count | None = field("How many inputs are generated for each task.", "O.e.2")
    edge_cases: Fact = field("The inputs include edge cases: empty, extreme, degenerate.", "O.e.1")
    varies: list[Variation] | None = field("What differs from one input to the next.", "O.e.2")
    fixed_by_task: list[Variation] = field(
        "What cannot vary, because the task fixes it or has no such thing.", "O.e.2", default=[]
    )
    sensitive_inputs: Fact = field("The inputs make wrong code give a different output.", "O.e.3")


class StateMatchParams(Params):
    """The environment's end state is compared with a goal."""

    accepts_all_goal_states: Fact = field("Every acceptable end state passes.", "O.g.1")
    checks_unrelated_state: Fact = field("Damage outside the target state fails.", "O.g.2")
    requires_change: Fact = field("No goal is reached by a trivial change, or by none.", "O.g.3")
    expected_change: Selector | None = field("JMESPath to the change that a task expects.", "O.g.3")


class QualityParams(Params):
    """A metric scores how good the submission is."""

    metric: str | None = field("The metric, in words.", "O.i.1")
    baseline: PerTask[Number] | None = field(
        "A score that takes real work: a number, or `{field: name}`. An empty or invalid submission must do "
        "worse. Default: the oracle's score.",
        "O.i.1",
    )
    noise: Size = field("The share by which two scores of the same submission may differ.", "O.i.1", default=0.01)
    safeguards: Fact = field("What keeps the metric from being raised without doing the work.", "O.i.1")


PARAMS_BY_TYPE: dict[str, type[Params]] = {
    "whole_string": WholeStringParams,
    "substring": SubstringParams,
    "llm_judge": JudgeParams,
    "unit_test": UnitTestParams,
    "fuzz": FuzzParams,
    "end_to_end": EndToEndParams,
    "state_match": StateMatchParams,
    "answer": AnswerParams,
    "quality": QualityParams,
}
