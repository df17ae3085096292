"""Shell code, rewritten so that it reads each value from a variable. A shell never parses what a variable holds."""

import shlex
from itertools import groupby, pairwise

from tree_sitter import Node

from abcspec.spec.placeholders.arguments import AS_ARGUMENT, guarded_text, guarded_words
from abcspec.spec.placeholders.evaluated import ARITHMETIC, NAME, evaluated_parts
from abcspec.spec.placeholders.flow import (
    files_run,
    files_written,
    holds_value,
    is_fed_value,
    note_holders,
    prints_value,
)
from abcspec.spec.placeholders.marks import Marks
from abcspec.spec.placeholders.programs import Use
from abcspec.spec.placeholders.syntax import (
    EXPANSIONS,
    ancestors,
    descendants,
    feeders_of,
    is_misread,
    may_be_several_words,
    parse,
    redirects_of,
    text_of,
    unescaped,
    unquoted_positions,
    words_of,
)

_UNREADABLE = f"stands in shell code that cannot be read for certain; check the quotes, or {AS_ARGUMENT}"
_TEXT_LEAVES = {"word", "string_content", "raw_string", "regex", "extglob_pattern"}
_CODE_OPTIONS = ("-c", "-e", "-lc", "-ec")
_CLOSERS = {"`": "`", "$(": ")", "${": "}", "$[": "]"}


def rewrite_shell(source: str, marks: Marks) -> str:
    """Raises `Unsafe`. Where `{python}`, `{submission}` or `{task}` can be no variable, its mark is left."""
    return _Rewriter(source, marks).rewritten()


class _Rewriter:
    def __init__(self, source: str, marks: Marks) -> None:
        marks.spend(len(source))
        self._text, self._source, self._marks = source, f"{source}\n".encode(), marks
        self._root = parse(self._source)
        self._done: dict[int, str] = {}
        self._expansions: dict[str, str] = {}
        """By mark, the source of this script's own expansions."""
        self._readers: dict[int, Use] = {}
        """By redirection, the program that takes its text for code."""
        self._files_run: dict[str, Use] = {}

    def rewritten(self) -> str:
        if self._root.has_error or any(map(is_misread, descendants(self._root))):
            for node in descendants(self._root):
                if node.type in ("$((", "((", "$["):
                    self._marks.refuse(self._between(node.end_byte, -1).partition("))")[0], ARITHMETIC)
            self._marks.refuse(self._text, _UNREADABLE)
            return self._text
        # Each command looks at those around it.
        self._marks.spend(20 * sum(node.type == "command" for node in descendants(self._root)) ** 2)
        note_holders(self._root, self._marks)
        self._files_run = files_run(self._root, self._marks)
        return self._spliced(self._root.children, 0, len(self._source) - 1)

    def _between(self, start: int, end: int) -> str:
        return self._source[start:end].decode()

    def _spliced(self, nodes: list[Node], start: int, end: int) -> str:
        pieces = []
        for node in nodes:
            pieces += [self._left(self._between(start, node.start_byte)), self._rewritten(node)]
            start = node.end_byte
        return "".join([*pieces, self._left(self._between(start, end))])

    def _left(self, text: str, cause: str = _UNREADABLE) -> str:
        self._marks.refuse(text, cause)
        return text

    def _rewritten(self, node: Node) -> str:
        if node.id not in self._done:
            self._done[node.id] = self._rewrite(node)
        return self._done[node.id]

    def _rewrite(self, node: Node) -> str:
        text = text_of(node)
        self._marks.spend(0)
        for part, cause in evaluated_parts(node):
            names = {text_of(inner) for inner in descendants(part) if inner.type == "word"}
            if holds_value(part, self._marks) or (cause == ARITHMETIC and names & self._marks.holders):
                self._marks.refuse(text_of(part) + self._marks.of_expansion(holds_value=True), cause)
        if node.type == "comment":
            if self._source[node.start_byte - 1] not in b" \t\n;":
                return self._left(text)
            return "".join(character for character in text if character not in self._marks.slots)
        if node.type == "command":
            self._guard_command(node)
        elif node.type == "heredoc_redirect":
            return self._here_document(node)
        elif node.type == "herestring_redirect" and node.id in self._readers:
            code = guarded_text(self._value(node.children[-1]), self._readers[node.id], self._marks, rewrite_shell)
            return f"<<< {self._as_word(code)}"
        elif node.type == "command_substitution" and text.lstrip().startswith("`"):
            return self._backticks(text, is_quoted=bool(node.parent and node.parent.type == "string"))
        return self._spliced(node.children, node.start_byte, node.end_byte) if node.children else self._leaf(node)

    def _leaf(self, node: Node) -> str:
        text, marks = text_of(node), self._marks
        if not marks.has_slot(text):
            return text
        if node.type == "ansi_c_string":
            return self._left(text, "stands in `$'…'`, which shells read differently; put it after the closing quote")
        if node.type == "raw_string":
            enclosing = (above.type for above in ancestors(node) if above.type in ("string", "command_substitution"))
            if next(enclosing, "") == "string":  # As in "${name:-'…'}", where they may or may not quote.
                return self._left(text)
            return "".join(f"'{self._expansion(c)}'" if c in marks.slots else c for c in text)
        bare = "".join(text[position] for position in unquoted_positions(text))
        unparsed = ["`", "$(", "${", *(["'"] if node.type != "string_content" else [])]
        is_quoted = any(bare.count(mark) < text.count(mark) for mark in marks.slots)
        follows_dollar = any(f"${mark}" in bare for mark in marks.slots)
        if node.type not in _TEXT_LEAVES or is_quoted or follows_dollar or any(sign in bare for sign in unparsed):
            return self._left(text)
        return "".join(self._expansion(c) if c in marks.slots else c for c in text)

    def _expansion(self, mark: str) -> str:
        """This form is one word, and no pattern, both inside double quotes and outside them."""
        name = self._marks.variable(mark)
        return f'${{{name}+"${name}"}}'

    def _guard_command(self, command: Node) -> None:
        marks, nodes = self._marks, words_of(command, self._source)
        words = ["".join(map(self._value, word)) for word in nodes]
        # As in `bash $FLAGS -c CODE`.
        optional = [
            index
            for index, word in enumerate(words[1:-1], 1)
            if not self._expansions.get(word, '"').startswith('"')
            and (words[index - 1] in _CODE_OPTIONS or words[index + 1] in _CODE_OPTIONS)
        ]
        guarded = guarded_words(words, marks, rewrite_shell, optional)
        for word, old, new in zip(nodes, words, guarded.words, strict=True):
            if new != old:
                self._done |= dict.fromkeys((node.id for node in word), "")
                self._done[word[0].id] = "" if new is None else self._as_word(new)
        for use in guarded.uses:
            if not use.words:
                continue
            first = use.words[0]
            if use.role == "file" and nodes[first][0].type == "process_substitution":
                marks.refuse(words[first], f"would be run as code by `{use.program}`; {AS_ARGUMENT}")
            if use.role == "program" and words[first] in self._expansions:
                for option, code in pairwise(words[first:]):
                    if option in _CODE_OPTIONS and len(code) > 1:
                        marks.refuse(code, "may be code for a program that a variable names; write the program's name")
            if use.role == "program" and use.program == "xargs" and is_fed_value(command, marks):
                cause = "would be split and unquoted by `xargs`; pass it to the program as an argument"
                if not {"-0", "--null"} & set(words) or any(word.startswith(("-I", "-i", "--rep")) for word in words):
                    self._refuse_input(command, cause)
        if words[:1] == ["echo"] and marks.from_task("".join(words)):
            self._echo_as_printf(nodes, words)
        runner = next(filter(None, map(self._files_run.get, files_written(command))), None)
        if runner and words[:1] in (["echo"], ["printf"]):
            # A value that is written alone is the task's own code, such as its tests.
            pieces = [word.replace("%s", "").replace("\\n", "").strip() for word in words[1:]]
            if len(marks.from_task(text := "".join(pieces))) < len(text):
                marks.refuse(text, f"is written into code that `{runner.program}` runs; {AS_ARGUMENT}")
        if reader := guarded.input_reader or (runner if words == ["cat"] else None):
            own = [node for node in redirects_of(command) if node.type in ("heredoc_redirect", "herestring_redirect")]
            self._readers |= {node.id: reader for node in own}
            if not own and not any(feeder.type != "file_redirect" for feeder in feeders_of(command)):
                marks.input_readers.append(reader)
            if not own and is_fed_value(command, marks) and reader.role != "query":
                self._refuse_input(command, f"would be run as code by `{reader.program}`; {AS_ARGUMENT}")

    def _echo_as_printf(self, nodes: list[list[Node]], words: list[str]) -> None:
        """`echo` reads a value's backslashes in some shells, and takes `-n` for an option in all."""
        has_newline = words[1] != "-n"
        printed = words[2 - has_newline :]
        parts = [node for word in nodes for node in word]
        is_counted = not any(map(may_be_several_words, parts))
        if is_counted and not printed[0].startswith("-") and "\\" not in "".join(printed):
            layout = " ".join(["%s"] * len(printed)) + "\\n" * has_newline
            self._done[nodes[0][0].id] = f"printf '{layout}'"
            if not has_newline:
                self._done[nodes[1][0].id] = ""

    def _refuse_input(self, command: Node, cause: str) -> None:
        fed = "".join(text_of(feeder) for feeder in feeders_of(command) if prints_value(feeder, self._marks))
        self._marks.refuse(fed + self._marks.of_expansion(holds_value=True), cause)

    def _value(self, node: Node, is_quoted: bool = False) -> str:
        """What the program is given for this word, with a mark for each expansion."""
        text = text_of(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type in ("concatenation", "command_name"):
            return "".join(map(self._value, node.children))
        if node.type == "string":
            pieces, start = [], node.start_byte + text.index('"') + 1
            for child in (child for child in node.children if child.type in EXPANSIONS):
                blanks = len(text_of(child)) - len(text_of(child).lstrip())
                pieces += [
                    unescaped(self._between(start, child.start_byte + blanks), '$`"\\'),
                    self._value(child, True),
                ]
                start = child.end_byte
            return "".join([*pieces, unescaped(self._between(start, node.end_byte - 1), '$`"\\')])
        if node.type in ("word", "number") or not node.is_named:
            return unescaped(text)
        source = self._rewritten(node).lstrip()
        return self._mark_of(f'"{source}"' if is_quoted else source, holds_value(node, self._marks))

    def _mark_of(self, source: str, is_from_task: bool) -> str:
        self._expansions[mark := self._marks.of_expansion(is_from_task)] = source
        return mark

    def _as_word(self, value: str) -> str:
        pieces = []
        for is_mark, run in groupby(value, lambda c: c in self._marks.slots or c in self._expansions):
            if is_mark:
                pieces += [self._expansions.get(mark) or self._expansion(mark) for mark in run]
            else:
                pieces.append("'" + "".join(run).replace("'", "'\\''") + "'")
        return "".join(pieces)

    def _backticks(self, text: str, is_quoted: bool) -> str:
        """The shell takes a layer of backslashes off their content first, which the grammar does not."""
        ticks = [position for position in unquoted_positions(text) if text[position] == "`"]
        pieces = [text[start + 1 : end] for start, end in pairwise([-1, *ticks, len(text)])]
        for index, piece in enumerate(pieces):
            if index % 2:
                code = rewrite_shell(unescaped(piece, '$`\\"' if is_quoted else "$`\\"), self._marks)
                pieces[index] = code.replace("\\", "\\\\").replace("`", "\\`")
            else:
                self._left(piece)
        return "`".join(pieces)

    def _here_document(self, node: Node) -> str:
        """Written again with a bare delimiter, under which a variable is expanded."""
        parts = {child.type: child for child in node.children}
        opener, body, closer = (parts.get(f"heredoc_{part}") for part in ("start", "body", "end"))
        if not opener or not body or not closer:
            return self._left(text_of(node))
        start, end = (self._source.rfind(b"\n", 0, part.start_byte) + 1 for part in (body, closer))
        head = [child for child in node.children if child.start_byte < start and child not in (body, closer)]
        lines, delimiter = self._between(start, end).split("\n"), self._left(text_of(closer), NAME)
        last = self._between(end, len(self._source)).partition("\n")[0]
        if "<<-" in parts:
            lines, last = [line.lstrip("\t") for line in lines], last.lstrip("\t")
        if last != delimiter or shlex.quote(delimiter) != delimiter:
            self._marks.refuse(self._text, _UNREADABLE)
            return text_of(node)
        content = "\n".join(lines)
        if not self._marks.has_slot(content) and not self._marks.holders:
            return self._spliced(head, node.start_byte, start) + self._between(start, node.end_byte)
        if text_of(opener) == delimiter:
            content = self._expanded(content)
        if reader := self._readers.get(node.id):
            content = guarded_text(content, reader, self._marks, rewrite_shell)
        written = [
            f"${{{self._marks.variable(c)}}}" if c in self._marks.slots else f"\\{c}" if c in "\\$`" else c
            for c in content
        ]
        self._done[opener.id] = delimiter
        opening = self._spliced(head, node.start_byte, start)
        return opening + "".join(self._expansions.get(piece, piece) for piece in written) + delimiter

    def _expanded(self, body: str) -> str:
        """A here-document's value. The grammar misses some expansions there, so each is parsed inside a string."""
        pieces, done = [], 0
        for start in unquoted_positions(body):
            if start >= done and body[start] in "$`" and (found := self._expansion_at(body, start)):
                pieces += [unescaped(body[done:start], "$`\\"), found[0]]
                done = found[1]
        return "".join([*pieces, unescaped(body[done:], "$`\\")])

    def _expansion_at(self, body: str, start: int) -> tuple[str, int] | None:
        """Its mark, and where it ends. None for a dollar sign that opens nothing."""
        closer = _CLOSERS.get(body[start]) or _CLOSERS.get(body[start : start + 2])
        end = start + 1
        if not closer:
            while body[start + 1 : end + 1].isascii() and body[start + 1 : end + 1].isidentifier() and end < len(body):
                end += 1
            end += end == start + 1 and body[end] in "0123456789@*#?$!-"
            name = body[start + 1 : end]
            return (self._mark_of(f"${{{name}}}", name in self._marks.holders), end) if name else None
        while end := body.find(closer, end) + 1:
            script = _Rewriter(f': "{body[start:end]}"', self._marks)
            if not script._root.has_error:
                is_from_task = holds_value(script._root, self._marks)
                return self._mark_of(script.rewritten()[3:-1], is_from_task), end
        self._marks.refuse(body[start:], ARITHMETIC if body.startswith("$((", start) else _UNREADABLE)
        return self._mark_of(body[start:], is_from_task=False), len(body)
