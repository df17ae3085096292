"""Whether a text holds SQL that may write.

Statements are found by how they start. A parser would miss those that a grader cuts out of a sentence, those of
other dialects, and many that are cut short. It is used only to clear a query.
"""

import re
from contextlib import suppress
from functools import cache

from abcspec.probes.writes.words import FUNCTION_WORDS, SQL_VERBS, word_set

_DIALECTS = ("sqlite", "postgres", "mysql", "tsql")
_CLAUSE = "where|set|from|into|values|select|as|to|using|join|add|drop|rename|cascade|on|like"
# `a` is an article before a noun, and a table elsewhere.
_NOT_PROSE = rf"(?!(?:{'|'.join(sorted(FUNCTION_WORDS))})(?![\w.(-])|a (?!(?:{_CLAUSE})\b)[a-z]{{2}})"
_NAME = rf"""{_NOT_PROSE}(?:[\w.@#$:{{}}-]|"[^"]{{1,99}}"|`[^`]{{1,99}}`|\[[^]]{{1,99}}\]|'[^']{{1,99}}'){{1,200}}+"""
_GAP = r"""(?:\s+|(?=["`\[']))"""
_MODIFIERS = (
    r"(?:\s+(?:or|replace|alter|ignore|abort|fail|rollback|low_priority|high_priority|delayed|quick|only|temp|temporary"
    r"|global|local|unlogged|unique|clustered|nonclustered|fulltext|materialized|virtual|external|foreign|recursive"
    r"|top\s*\(\w+\)|\w+\s*=\s*\S+)){0,6}"
)
_OBJECTS = (
    "table|view|index|schema|database|trigger|function|proc|procedure|sequence|type|domain|extension|role|user|login"
    "|policy|rule|event|tablespace|column|constraint|owned by|server|system|publication|subscription"
)
_PRIVILEGES = "all|select|insert|update|delete|create|alter|drop|execute|usage|connect|references|truncate"
_SHAPES = (
    rf"(?:insert|replace|upsert|merge){_MODIFIERS}(?:\s+(?:into|overwrite|table))*{_GAP}{_NAME}(?:\s+as\s+\w+)?\s*"
    r"(?:\(|(?:values?|select|default|overriding|partition|exec|execute)\b|set\s+\S+\s*=)",
    rf"(?:insert|merge){_MODIFIERS}\s+into{_GAP}{_NAME}(?:\s+(?:as\s+)?\w+)?\s+(?:using|with|table|by|from|format)\b",
    rf"update{_MODIFIERS}{_GAP}{_NAME}[^;]{{0,600}}?\bset\s*(?:[(\"`\[]|[^\s=]+\s*[-+|]?=)",
    rf"delete{_MODIFIERS}(?:\s+\*)?\s+from{_GAP}{_NAME}",
    rf"delete{_GAP}{_NAME}(?:\s*,\s*{_NAME})*\s+(?:where\s|from\s[^;]{{1,300}}?\b(?:join|where)\s)",
    rf"(?:create|alter|drop){_MODIFIERS}\s+(?:{_OBJECTS})(?:\s+if(?:\s+not)?\s+exists)?{_GAP}{_NAME}",
    rf"(?:truncate|rename|lock|optimize|repair|reindex)\s+tables?{_GAP}{_NAME}",
    rf"truncate{_MODIFIERS}{_GAP}{_NAME}\s*(?:[;,`<\"]|$|cascade|restart)",
    rf"(?:grant|revoke)\s+(?:{_PRIVILEGES})\b[^;]{{0,300}}?\b(?:to|from)\s",
    rf"(?:call|exec|execute)\s+{_NAME}(?:\(|\s*\(\s*[\d'@)]|\s+[@'])|(?:exec|execute)\s*(?:\(\s*['@]|immediate\b|\w*_)",
    r"do\s+(?:language\s+\w+\s+)?\$\w*\$|load\s+data\s+(?:local\s+)?infile\b|refresh\s+materialized\s+view\b",
    rf"copy\s+{_NAME}\s*(?:\([^)]*\)\s*)?(?:from|to)\s+(?:'|stdin|program)|into\s+(?:out|dump)file\b",
    r"pragma\s+[\w.]+\s*=|set\s+(?:global|persist)\s+\w+\s*=|attach\s+(?:database\s+)?'|vacuum\s+(?:full|into)\b",
    rf"comment\s+on\s+(?:{_OBJECTS})\s+\S+\s+is\s",
)
_WRITE = re.compile(rf"\b(?:{'|'.join(_SHAPES)})", re.I | re.M)
_STATEMENT = re.compile(
    rf"(?:^|[;`]|: )[ \t]*({'|'.join(sorted(SQL_VERBS))})(?:(?=;)|$|\s+{_NAME}[^;\n]{{0,600}})(;[ \t`]*$)?", re.I | re.M
)
_QUERY = re.compile(rf"\bselect\b\s*{_NOT_PROSE}(?=\S)", re.I)
_INTO = re.compile(rf"\binto{_GAP}{_NAME}|\bnext\s+value\s+for\b|\.nextval\b", re.I)
# Not the columns of a table that the query names itself: `AS t(a)` and `t(a) AS (`.
_CALL = re.compile(r"""(\bas\s+)?\b(\w{1,99}+)["`\]]?\s*\((?![\w\s,]*+\)\s*as\s*\()""", re.I)
_COMMENT_OR_TEXT = re.compile(r"""('[^']*'|"[^"]*")|--[^\n]*|/\*!\d*|/\*(?:(?!/\*).)*?\*/|\*/""", re.S)
_TEXT = re.compile(r"'[^']*'")
_READ_ONLY = word_set(
    """select from where and or not in on as by join using over filter exists any all some values union intersect
    except case when then else between like ilike glob regexp escape rollup cube sets array having limit
    offset top distinct group lateral is materialized row
    count sum avg min max total julianday printf age unixepoch char varchar decimal numeric"""
)


def sql_may_write(text: str, is_sql: bool = False) -> bool:
    """`is_sql`: the grader is known to run SQL, so no statement is taken for a sentence."""
    uncommented = _COMMENT_OR_TEXT.sub(lambda match: match[1] or " ", text)
    for reading in {text, uncommented}:
        if _has_writing_query(reading):
            return True
        if (_WRITE.search(reading) or _has_statement(reading, is_sql)) and not _is_only_queries(text):
            return True
    return False


def _has_statement(text: str, is_sql: bool) -> bool:
    """Any other statement is known by its verb, with a closing semicolon or with SQL's use of capitals."""
    for match in _STATEMENT.finditer(text):
        rest = text[match.end(1) : match.end()]
        if is_sql or match[2] or (match[1].isupper() and re.search(r"[a-z_=@']", rest)):
            return True
    return False


def _has_writing_query(text: str) -> bool:
    """A query writes by `INTO`, and may do so by a function that the database's owner has defined."""
    if not (start := _QUERY.search(text)):
        return False
    query = _TEXT.sub("''", text[start.end() :])
    looks_like_sql = start[0].isupper() or re.search(r"^[\w.]+\(|^[\d*]|\bfrom\b|;\s*$", query, re.I)
    if not looks_like_sql:
        return False
    called = {name.lower() for alias, name in _CALL.findall(query) if not alias} - _READ_ONLY
    return bool(_INTO.search(query) or (called and called - _built_in_functions()))


@cache
def _built_in_functions() -> set[str]:
    from sqlglot import Dialect

    parsers = [Dialect.get_or_raise(name).parser_class for name in _DIALECTS]
    return {name.lower() for parser in parsers for name in (*parser.FUNCTIONS, *parser.FUNCTION_PARSERS)}


def _is_only_queries(text: str) -> bool:
    """Clears `SELECT … WHERE note = 'drop table t'`. Not where dialects differ on what is quoted or a comment."""
    if not re.match(r"\s*(?:select|with)\b", text, re.I) or re.search(r"[\\#$]|/\*|--\S|;\s*\S", text):
        return False
    if _WRITE.search(_TEXT.sub("''", text)):
        return False
    import sqlglot

    for dialect in _DIALECTS:
        with suppress(sqlglot.errors.SqlglotError, RecursionError):
            return isinstance(sqlglot.parse_one(text, dialect), sqlglot.exp.Query)
    return False
