"""The solution with one small change."""

import ast
import copy
from collections.abc import Iterator, Sequence
from typing import Any

from abcspec._util.phrases import count
from abcspec.benchmark.answers.chance import wilson_interval
from abcspec.benchmark.model import Suite
from abcspec.probes.code.program import Program, only_python
from abcspec.probes.probe import Graded, Tally, needs_disposable, only_for, probe, resubmitting
from abcspec.probes.session import Session, Skip
from abcspec.probes.subject import Scope, Subject
from abcspec.spec.params import UnitTestParams

MUTANTS_PER_TASK = 8
_SWAPS: dict[type[ast.AST], type[Any]] = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.Mult, ast.FloorDiv: ast.Mod,
    ast.Mod: ast.FloorDiv, ast.Pow: ast.Mult, ast.And: ast.Or, ast.Or: ast.And, ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd, ast.BitXor: ast.BitAnd, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.LtE,
    ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.In: ast.NotIn, ast.NotIn: ast.In, ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
}  # fmt: skip
_OTHER_FUNCTIONS = {"min": "max", "max": "min", "any": "all", "all": "any", "sorted": "list", "abs": "+"}


def _unfit(scope: Scope) -> str | None:
    return only_for("unit_test", "end_to_end")(scope) or only_python(scope) or needs_disposable(scope)


def _tally(suite: Suite, survivors: Sequence[Graded], mutants: int, tasks: int) -> Tally:
    assert isinstance(suite.grader.params, UnitTestParams)
    minimum, caught = suite.grader.params.min_mutation_score, mutants - len(survivors)
    score = caught / mutants
    return Tally(
        lambda verdict: minimum is not None and score < minimum,
        {
            "score": round(score, 4),
            "interval": [round(end, 4) for end in wilson_interval(caught, mutants)],
            "mutants": mutants,
            "caught": caught,
            "minimum": minimum,
        },
        f"the tests catch {caught:,} of {count(mutants, 'mutant')} ({score:.1%})"
        + ("" if minimum is None else f"; the minimum is {minimum:.0%}"),
    )


@probe(
    "mutation",
    ["O.d.2", "O.f.1"],
    expect="measure",
    submissions=("code",),
    unfit=_unfit,
    tally=_tally,
    replay=resubmitting(near_pass=None, may_hang=True),
    proves=lambda suite, measures: ["O.d.2"],
)
def mutation(subject: Subject, session: Session) -> None:
    """Makes small changes to the solution, and reports the share that the tests catch, with the survivors.

    Each task gets a seeded choice of up to eight mutants: another operator, comparison or constant, a condition
    reversed, a call or a branch's result dropped. A mutant that times out counts as caught. Some mutants are still
    right, so the probe is broken only below `params.min_mutation_score`. It needs `run.disposable: true`.

    Fix: add a test for each survivor that changes the behaviour.
    """
    program = Program.of(subject)
    nodes = [node for node in _running_nodes(program.tree) if program.is_submitted(node)]
    changes = [(node, kind, text) for node in nodes for kind, text in _changes(node)]
    changes += [(node, "another result", "return None") for node in _results_of_branches(nodes)]
    if not changes:
        raise Skip("the solution has nothing to mutate")
    chosen = subject.dice("mutation").sample(changes, min(len(changes), MUTANTS_PER_TASK))
    for node, kind, text in sorted(chosen, key=lambda change: program.span(change[0])):
        mutant = program.edited([(*program.span(node), text)])
        session.must_fail(mutant, f"line {program.line_of(node)}: {kind}", near_pass=None, may_hang=True)


def _running_nodes(node: ast.AST) -> Iterator[ast.stmt | ast.expr]:
    """Leaves out what tests cannot be asked to notice, and f-strings and patterns, which take no brackets."""
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            is_main = isinstance(child, ast.If) and "__name__" in ast.unparse(child.test)
            skipped = name in ("annotation", "returns", "pattern", "decorator_list") or is_main
            if isinstance(child, ast.AST) and not skipped and not isinstance(child, ast.JoinedStr | ast.Raise):
                if isinstance(child, ast.stmt | ast.expr):
                    yield child
                yield from _running_nodes(child)


def _results_of_branches(nodes: Sequence[ast.AST]) -> Iterator[ast.Return]:
    """A branch that no test reaches may hold nothing else to change."""
    for branch in (branch for node in nodes if isinstance(node, ast.If) for branch in (node.body, node.orelse)):
        match branch[-1:]:
            case [ast.Return(value=ast.Name() | ast.Attribute() | ast.Subscript() | ast.Call()) as last]:
                yield last


def _changes(node: ast.stmt | ast.expr) -> Iterator[tuple[str, str]]:
    def changed(**fields: Any) -> str:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return ast.unparse(twin) if isinstance(node, ast.stmt) else f"({ast.unparse(twin)})"

    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op) if type(op) in _SWAPS:
            yield "another operator", changed(op=_SWAPS[type(op)]())
        case ast.Compare(ops=[first, *rest]):
            yield "another comparison", changed(ops=[_SWAPS[type(first)](), *rest])
            yield "a condition reversed", f"(not {changed()})"
        case ast.UnaryOp(op=ast.Not() | ast.USub(), operand=operand):
            yield "a negation dropped", f"({ast.unparse(operand)})"
        case ast.Constant(value=bool(value)):
            yield "another constant", str(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield "another constant", f"({value + 1})"
        case ast.Call(func=ast.Name(id=name), args=[only], keywords=[]) if name in _OTHER_FUNCTIONS:
            yield "another function", f"({_OTHER_FUNCTIONS[name]}({ast.unparse(only)}))"
        case ast.Call(func=ast.Name(id="min" | "max" as name)):
            yield "another function", changed(func=ast.Name(_OTHER_FUNCTIONS[name]))
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)) if "log" not in ast.unparse(method):
            yield "a call dropped", "pass"
        case ast.Break():
            yield "a loop not left", "continue"
