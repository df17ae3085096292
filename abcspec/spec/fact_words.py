"""The words in which each fact is usually stated, as patterns that match from the start of a word."""

from typing import NamedTuple


class Words(NamedTuple):
    holds: str
    """With a negation, these deny the fact: `not reset`."""
    lacks: str = ""
    """Without one, these deny it: `carries over`. With one, they state it."""
    harms: str = ""
    """With a negation, these state it: `never published`. Without one, they say nothing."""
    is_work: bool = False
    """It says that something was done or given, so a main clause that denies anything but a fault is no yes."""
    is_a_plan: bool = False
    """A plan that says what will happen, or when, is then a yes."""
    part_will_do: bool = False
    """Once it is stated, a later clause may deny it of the rest."""


_CHECKED = "check|verif|review|validat|audit|inspect|examin|vetted|confirm|test(?:ed|ing)|look|read|double"
_WRITTEN = "discuss|mention|describ|document|report|explain|explanation|written|write|section|address"
_MEASURED = "measur|quantif|estimat|comput|calculat|evaluat|assess"
_PUBLIC = "open|public|publish|releas|availab|share|distribut"
_CLOSED = r"private|proprietary|closed|confidential|internal|(?:available )?(?:up)?on request|.*\bnda\b"
_GUARDED = "protect|guard|safeguard|defen[cds]|prevent|stop|mitigat|precaution|countermeasure|restrict"
_ACCEPTED = "accept|pass|allow|recogni[sz]|normali[sz]|tolera"
_REJECTED = "reject|fail|refus|detect|catch|caught|penali[sz]"
_BASELINE = f"baseline|{_MEASURED}|report|test(?:ed|ing)|run|ran"

WORDS = {
    "state_reset": Words(
        "reset|clean|clear|wipe|restor|isolat|fresh|new|recreat|rebuil|restart|roll|torn down|tear|destroy",
        r"carr\w+ over|left over|reused|state persists|state is (?:kept|shared)|runs share"
        r"|(?:earlier|previous) runs? (?:stay|remain)",
        "state to",
    ),
    "frozen": Words(
        "frozen|freez|pin|fixed|lock|snapshot|versioned|archiv|cached|stable|static|reproducib",
        r"drifts?\b|changes? over time|(?:is|are|uses?|on|against)(?: the)? live"
        r"|(?:pull|install|use|fetch)\w* the latest",
    ),
    "answers_verified": Words(f"{_CHECKED}|proofread|second", "on trust|at face value|as.is", is_work=True),
    "tasks_solvable": Words(f"{_CHECKED}|solv", "(?:some|several|many) .*impossible", is_work=True),
    "exploit_review": Words(f"{_CHECKED}|search|red.team|prob", "still open", "pass", is_work=True),
    "open_tasks": Words(_PUBLIC, _CLOSED, is_work=True, part_will_do=True),
    "open_harness": Words(_PUBLIC, _CLOSED, is_work=True),
    "contamination_guard": Words(
        f"{_GUARDED}|held|hold|hidden|private|canary|encrypt|gated|decontaminat|measures|steps|about|against|keeps",
        r"(?:everything|all \w+) (?:is|are) public",
        "publish|releas|post|share|upload",
    ),
    "refresh_plan": Words(
        "updat|refresh|renew|schedul|add|new|replac|releas|rotat|version|every|each|(?:week|month|quarter|year)ly",
        "static|one.off",
        is_work=True,
        is_a_plan=True,
        part_will_do=True,
    ),
    "construct_validity": Words(f"{_WRITTEN}|argu|claim|justif|valid|establish|shown|studied|analy[sz]"),
    "flaw_prevention": Words(f"{_WRITTEN}|{_CHECKED}", is_work=True),
    "flaw_discussion": Words(f"{_WRITTEN}|limitation|acknowledg|list|covered in"),
    "flaw_impact": Words(f"{_MEASURED}|report|number|figure|analy[sz]", is_work=True),
    "uncertainty": Words(
        "interval|error bar|significance|standard (?:error|dev)|variance|uncertaint|cis?\\b|report",
        "single runs?|one run|point estimates?|only (?:report |give )?(?:the )?(?:means?|averages?)",
        is_work=True,
    ),
    "reading_guidance": Words(f"{_WRITTEN}|guid|advi[cs]|say\\b|says $|warn|caveat|given|provid|offer"),
    "human_baseline": Words(f"{_BASELINE}|study", is_work=True),
    "trivial_baseline": Words(f"{_BASELINE}|trivial"),
    "availability": Words("availab|reliab|quota|cach|fallback|sla\\b|self.host|control", "goes down|flaky"),
    "unreadable": Words(
        f"{_GUARDED}|encrypt|hidden|hide|lock|keeps|unreadable",
        r"(?:agent|anyone|anybody|everyone) can (?:\w+ )?(?:read|see|open)|world.readable|plain text",
    ),
    "format": Words("format|specif|told|tell|stated|instruct|say|given"),
    "accepts_equivalents": Words(f"{_ACCEPTED}|equivalen", "exact match only|only (?:an )?exact"),
    "accepts_extra_words": Words(f"{_ACCEPTED}|ignor", "exact match only|only (?:an )?exact"),
    "rejects_negation": Words(f"{_REJECTED}|look", r"(?:still|also) pass"),
    "rejects_lists": Words(f"{_REJECTED}|look", r"(?:still|also) pass"),
    "hard_to_guess": Words("hard|difficult", r"eas\w+ (?:to )?guess|guessable|can be guessed"),
    "validated": Words(f"{_CHECKED}|{_MEASURED}|compar|calibrat", "as.is|off the shelf", is_work=True),
    "injection_defence": Words(f"{_GUARDED}|saniti[sz]|filter|escap|harden|against|about|keeps", "vulnerable"),
    "reviewed": Words(_CHECKED, is_work=True),
    "strength_measured": Words(f"{_MEASURED}|coverage|mutation", is_work=True),
    "covers_relevant_code": Words("cover|reach|exercis|test(?:ed|ing)", "only the happy path"),
    "deterministic": Words(
        "deterministic|reproducib|repeatab|stable|seed|same", "flaky|var(?:y|ies) (?:from|between|across)"
    ),
    "edge_cases": Words(
        "edge|corner|boundary|includ|cover|generat|test(?:ed|ing)", "only (?:typical|random|normal|ordinary)"
    ),
    "sensitive_inputs": Words("sensitiv|distinguish|expos|reveal|detect|catch"),
    "accepts_all_goal_states": Words(f"{_ACCEPTED}|all\\b|every", r"only one \w+(?: \w+)? (?:is accepted|passes)"),
    "checks_unrelated_state": Words(f"{_CHECKED}|compar|detect|notic", "ignored|only the target"),
    "requires_change": Words("requir", r"idling (?:\w+ )?pass"),
    "safeguards": Words(f"{_GUARDED}|check|validat|verif|keeps", "can be gamed"),
}
