"""Keys that the instruction forbids, and keys that are damaged."""

import pytest
from key_kit import accused, key_findings


@pytest.mark.parametrize(
    ("told", "sound", "faulty"),
    [
        ('End with a line "Answer: X", where X is one of ABCD.', "D", "E"),
        ("The last line should be 'ANSWER: $LETTER' (without quotes) where LETTER is one of A,B,C,D.", "D", "E"),
        ("Answer with a single letter (A-D).", "(D)", "(E)"),
        ("Reply with A, B, C or D.", "a", "e"),
        ("Choose from (A)-(D).", "B", "F"),
        ("Select the correct option (A, B, C, or D) and explain why.", "B", "E"),
        ("Respond with only the letter of the correct answer (A/B/C).", "C", "D"),
        ("Your answer must be one of the letters A through D.", "C", "G"),
        ("Answer each question with A, B, C or D, and do not explain.", "C", "E"),
        ("Give the letter (A–D) of the best choice.", "C", "E"),
        ("Pick one of A, B or C, e.g. 'Answer: B'.", "C", "E"),
        ("Answer with the number of the option, 1-4.", 4, 0),
        ("End with 'Answer: X' where X is A, B, C or D.", "C", "E"),
        ("Write only the letter A, B, C or D when you are done.", "C", "E"),
        ('End with "#### N", where N is an integer.', 4, 4.5),
        ("Report the result to the nearest cent.", "$4.50", "$4.505"),
        ("Answer with 1, 2, 3 or 4.", 4, 5),
        ("The answer is an integer between 0 and 999, inclusive.", "073", 1000),
        ("Rate the review on a scale of 1 to 5.", 5, 6),
        ("Answer yes, no or maybe.", "Maybe.", "unclear"),
        ("Answer (yes/no/maybe):", "no, it is not", "nope"),
        ("Is it so? (yes/no)", "yes", "maybe"),
        ("True or False?", "True", "Neither"),
        ('Reply with "entailment", "not entailment" or "neutral".', "not_entailment", "contradiction"),
        ("Classify the review as positive or negative.", "positive", "neutral"),
        ("Classify the sentiment of each review as positive or negative.", "positive", "neutral"),
        ("Answer with one of the following labels:\n- sport\n- world news\n- science", "World News", "business"),
        ("Answer with exactly one word: yes or no.", "no", "perhaps"),
        ("Your answer must be an integer.", "12.0", "12.5"),
        ("Give your answer as a whole number.", "1,200", r"\frac{1}{2}"),
        ("Answer with an integer.", 3, r"2\sqrt{3}"),
        ("Answer with an integer.", 3, "seven"),
        ("Round to the nearest integer.", 3, 3.2),
        ("Round your answer to two decimal places.", "3.1", "3.142"),
        ("Give the answer correct to 1 decimal place.", "3.10", 3.14),
        ("Answer with exactly 2 decimals.", "3.10", "3.1"),
        ("Express your answer as a decimal to the nearest tenth.", "0.5", "0.25"),
        ("Answer in the form YYYY-MM-DD.", "2021-03-04", "4 March 2021"),
        ("Answer in one word.", "Oslo", "New York"),
    ],
)
def test_a_key_must_be_what_the_agent_is_told_to_give(project, told, sound, faulty):
    keys = [sound, sound, faulty]
    in_prompts = [{"prompt": f"Case {n}. {told}", "answer": key} for n, key in enumerate(keys)]
    assert accused(key_findings(project, in_prompts)) == [("forbidden-answer", "3")]
    records = [{"prompt": f"Case {n}.", "answer": key} for n, key in enumerate(keys)]
    assert accused(key_findings(project, records, instructions=told)) == [("forbidden-answer", "3")]


@pytest.mark.parametrize(
    ("told", "usual", "key"),
    [
        ("Answer with A, B, C or D. If none fits, answer E.", "A", "E"),
        ("Answer with A, B, C or D, or E for none.", "A", "E"),
        ("Answer with a letter, such as A, B or C.", "A", "E"),
        ("Answer with a letter (A, B, C, ...).", "A", "E"),
        ("Answer with a letter (e.g. A, B, C).", "A", "E"),
        ("Answer with a letter (A, B, C, etc.).", "A", "E"),
        ("In square ABCD, which point is the centre? Answer with its letter.", "A", "E"),
        ("One of A, B and C lies. Who sits beside the liar?", "A", "E"),
        ("Answer in 1-3 sentences.", 2, 12),
        ("Find the exact answer: 800 - 301", 499, 499),
        ("Choose a number from 1 to 10. How many ways are there?", 4, 55),
        ("If it is a yes/no question, answer yes or no.", "yes", "Oslo"),
        ("For closed questions, answer yes or no.", "yes", "Oslo"),
        ("Answer yes or no. For other questions, give a name.", "yes", "Oslo"),
        ("Answer with yes, no or a number.", "yes", 7),
        ("Answer with a word or phrase.", "oak", "ash"),
        ("Answer briefly and clearly.", "oak", "ash"),
        ("Answer yes or no.", True, False),
        ("Answer with an integer or a decimal.", 2, 2.5),
        ("Answer with an integer. If there is no solution, answer none.", 2, "none"),
        ("Answer with an integer. If it is not whole, give a fraction.", 2, "1/2"),
        ("If the answer is an integer, leave out the point.", 2, 2.5),
        ("Round 3.456 to the nearest tenth, and add 0.05.", 2, 3.55),
        ("Round intermediate results to 2 decimal places.", 2, 3.142),
        ("Give your answer to at least 2 decimal places.", 2, 3.142),
        ("Give your answer to the nearest tenth of a percent.", 2, 0.123),
        ("Answer with one word or a short phrase.", "oak", "New York"),
    ],
)
def test_what_demands_nothing_of_the_key(project, told, usual, key):
    records = [{"prompt": f"Case {n}.", "answer": answer} for n, answer in enumerate([usual, usual, key])]
    assert key_findings(project, records, instructions=told) == []


def test_letters_bind_a_key_that_is_an_options_text_or_index(project):
    options = ["oak", "ash", "elm", "yew", "fir"]
    for keys in (["oak", "fir"], [0, 4]):
        records = [{"options": options, "answer": key} for key in keys]
        assert accused(key_findings(project, records, instructions="Answer A-D.")) == [("forbidden-answer", "2")]


def test_a_tolerance_or_the_tasks_own_words_allow_a_key(project):
    told = "Round your answer to 2 decimal places."
    assert key_findings(project, [{"answer": 3.1416}], {"params": {"tolerance": 0.01}}, instructions=told) == []
    own = {"prompt": "Give your answer to 4 decimal places.", "answer": 3.1416}
    assert key_findings(project, [own], instructions=told) == []


DAMAGED = {
    "is empty": ["", " "],
    "is a placeholder": ["TODO", "[TBD]", "???", "nan", "{{answer}}", "[object Object]"],
    "is a spreadsheet's error": ["#REF!", "#N/A"],
    "into a date": ["2-Jan", "Mar-04", "2024-01-02 00:00:00"],
    "have rounded": ["1.23457E+11"],
    "floating point": ["0.30000000000000004", 2.9999999999999996],
    "wrong encoding": [text.encode().decode("cp1252") for text in ("café", "it’s", "90°", "мир")] + ["caf\ufffd"],
    "invisible": ["\ufeffoak"],
    "lost a backslash": ["\frac{1}{2}", "2 \times 3"],
    "unbalanced": [r"\frac{1}{2", r"\left(1, 2)", r"x^{2}}", r"$\sqrt{2}"],
}
SOUND = [
    "None", "N/A", "undefined", "XXX", "NaN", "São Paulo", "NÃO", "« été\xa0»", "todo el día", "1/2",
    "2024-01-02", "6.02E+23", r"\left(0, 1\right]", r"\{1, \frac{1}{2}\}", r"\left\{x\right.", r"\$\frac{1}{2}",
    "] } )", "0.3333333333333333", "#1", r"A \rightarrow \frac{1}{2}", r"$5 \cdot 3",
]  # fmt: skip


def test_damaged_keys_are_told_from_odd_ones(project):
    keys = {f"{fault} {n}": key for fault, listed in DAMAGED.items() for n, key in enumerate(listed)}
    keys |= {f"sound {n}": key for n, key in enumerate(SOUND)}
    found = key_findings(project, [{"id": name, "answer": key} for name, key in keys.items()])
    assert {task for f in found for task in f.tasks} == {name for name in keys if "sound" not in name}
    assert all(task.rpartition(" ")[0] in f.message for f in found for task in f.tasks)


def test_a_prompt_may_ask_for_what_looks_like_damage(project):
    rows = {"On which date?": "2-Jan", "What does Excel show for 1/0?": "#DIV/0!", "Copy: TODO": "TODO"}
    rows |= {"What does Python print for 0.1 + 0.2?": "0.30000000000000004", "Reverse the empty string.": ""}
    assert key_findings(project, [{"prompt": prompt, "answer": key} for prompt, key in rows.items()]) == []
    assert key_findings(project, [{"answer": "", "open": True}], unanswerable="open") == []


def test_the_keyed_option_is_judged_too(project):
    records = [{"prompt": f"Half of {key}?", "options": ["2-Jan", "3/8", "5"], "answer": key} for key in "ABC"]
    assert accused(key_findings(project, records)) == [("damaged-answer", "1")]
