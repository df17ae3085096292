"""The words that tell a sentence from a statement."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Nobody names a table or a file `the`.
FUNCTION_WORDS = word_set(
    """an the this that these those my your his her its our their some any each every no not it them me him us you is
    are was were be been has have had does can could will would should may must of to for in on at by with
    from into about as or and but than then if when"""
)
SQL_VERBS = word_set(
    """insert replace upsert merge update delete truncate create alter drop rename comment grant revoke deny call
    exec execute do copy load import attach detach vacuum reindex analyze optimize repair cluster refresh lock
    set reset pragma commit rollback prepare flush purge kill shutdown backup restore reassign install notify"""
)
"""A statement that writes starts with one of these, unless it is a query."""
