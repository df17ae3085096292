"""The server's short cuts agree with the plain reader, whatever is typed."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec

from abcspec._util.errors import InputError
from abcspec._util.resources import shipped_specs
from abcspec.api import NAMES
from abcspec.lint.fixes.draft import Draft
from abcspec.lint.fixes.outline import Outline
from abcspec.lsp import assist
from abcspec.lsp.diagnostics import Review
from abcspec.lsp.pieces import Buffer
from abcspec.lsp.positions import Positions
from abcspec.spec.document import Document

PATH = Path("a.abc.yaml")
SPECS = [path.read_text(encoding="utf-8") for path in sorted(shipped_specs().values())]
TYPED = [*"\n\n\r\t :-#'\"[]{}|>&*!?,%🐍\x85\u2028\0", "- ", ": ", "\n  ", "\n---\n", "&a ", "*a", "<<: ", "|+\n", ""]


@st.composite
def edited(draw):
    """A shipped spec after a few edits, and where the last one was."""
    random = draw(st.randoms(use_true_random=True))
    text = random.choice(SPECS).partition("\nsources:")[0]
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text))
        at = random.choice([at, text.rfind("\n", 0, at) + 1, max(0, text.find("\n", at))])
        text = text[:at] + random.choice(TYPED) + text[at + random.choice([0, 0, 1, 2, 30]) :]
    return text, at


def reading(reader, text):
    try:
        document = reader(PATH, text=text)
    except InputError as error:
        return error.complaints
    pointers = [entry.pointer for entry in Outline(text).root.walk()]
    return document.value, document.complaints, [document.span(p, key) for p in pointers for key in (False, True)]


@settings(max_examples=60)
@given(edited())
def test_reading_in_pieces_gives_what_reading_whole_gives(edit):
    assert reading(Buffer, edit[0]) == reading(Document, edit[0])


@settings(max_examples=30)
@given(edited())
def test_every_answer_lies_within_the_buffer(edit):
    text, at = edit
    positions = Positions(text, PositionCodec())
    whole, cursor = positions.range(0, len(text)), positions.range(at, at)
    review = Review("a", Draft(PATH, text, NAMES, list, Buffer), positions)
    edits = [edit for action in review.quick_fixes(whole) for edit in action.edit.changes["a"]]
    edits += [item.text_edit for item in assist.completions(positions, cursor.start, NAMES)]
    for answer in filter(None, [*review.diagnostics, *edits, assist.hover(positions, cursor.start, NAMES)]):
        assert types.Position(0, 0) <= answer.range.start <= answer.range.end <= whole.end
