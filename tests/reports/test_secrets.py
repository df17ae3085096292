"""Which values are secrets, and that no way of quoting or cutting one shows it."""

import base64
import json
import string
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abcspec._util.phrases import redact
from abcspec.spec.credentials import credentials_in, may_be_password

WHOLE = [
    ("DEMO_API_KEY", "swordfish"),
    ("PGPASSWORD", "postgres"),
    ("db_pass", "hunter22"),
    ("MYSQL_PWD", "482913"),
    ("judgeToken", "plain words here"),
    ("JUDGE_KEY2", "abc-def-ghi"),
    ("AWS_SECRET_ACCESS_KEY", "/JalrXUtnFEMI/K7MDENG/bPxRfiCY"),
    ("A", "sk-written-55391"),
    ("HUB", "hf_" + "abcdefghij" * 3),
    ("BUILD_ID", "ghp_" + "a1" * 18),
    ("SETTING", "9f8e7d6c5b4a39281706f5e4d3c2b1a0"),
    ("SETTING", "550e8400-e29b-41d4-a716-446655440000"),
    ("SETTING", "Zk3Qp9Lw2XvB7nRt"),
    ("SETTING", "Tr0ub4dor&3"),
    ("SETTING", "super-secret-value"),
    ("SETTING", "-----BEGIN RSA PRIVATE KEY-----\nabc\ndef"),
]
IN_PART = [
    ("DATABASE_URL", "postgres://main:op3n%2Fsesame@db.invalid:5432/main", "op3n%2Fsesame"),
    ("CACHE", "redis://:p@ssword@db.invalid", "p@ssword"),
    ("JUDGE_URL", "https://judge.invalid/v1?model=main&api_key=letmein", "letmein"),
    ("HOOK", "https://chat.invalid/services/main/Zk3Qp9Lw2XvB7nRt", "Zk3Qp9Lw2XvB7nRt"),
    ("DB", "Server=main;User=sa;Password=opensesame", "opensesame"),
    ("CONFIG", '{"mode": "main", "token": "open sesame"}', "open sesame"),
    ("FLAGS", "--mode main --api-key opensesame", "opensesame"),
    ("HEADERS", "X-Mode: main, Authorization: Bearer opensesame", "opensesame"),
]
SETTINGS = [
    ("MODE", "main"),
    ("SPLIT", "validation"),
    ("MAX_TOKENS", "4096"),
    ("TOKENIZERS_PARALLELISM", "false"),
    ("TOKENIZER", "cl100k_base"),
    ("PASS_THRESHOLD", "0.75"),
    ("SORT_KEY", "created_at"),
    ("ANSWER_KEY", "answers.json"),
    ("KEY", "answer"),
    ("AUTH", "basic"),
    ("OPENAI_API_KEY", "EMPTY"),
    ("GIT_AUTHOR_NAME", "tests"),
    ("PWD", "/tmp/x8Fj3kQ9zL2m/benchmark"),
    ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/account.json"),
    ("API_KEY_FILE", "keys/judge.txt"),
    ("GITHUB_SHA", "9f8e7d6c5b4a39281706f5e4d3c2b1a09f8e7d6c"),
    ("MODEL", "gpt-4o-mini-2024-07-18"),
    ("MODEL", "mistralai/Mixtral-8x7B-Instruct-v0.1"),
    ("MODEL_TYPE", "Qwen2ForCausalLM"),
    ("CLASS", "AutoModelForSequenceClassification"),
    ("JUDGE_URL", "http://127.0.0.1:8000/v1"),
    ("LANG", "en_US.UTF-8"),
    ("LIBRARY", "sk-learn"),
]
QUOTINGS = [
    str,
    repr,
    str.upper,
    json.dumps,
    quote,
    quote_plus,
    lambda text: repr(text.encode()),
    lambda text: repr(json.dumps({"key": text})),
    lambda text: json.dumps(repr(text)),
]


@pytest.mark.parametrize(("name", "value"), WHOLE)
def test_a_secret_is_known_by_its_name_or_its_look(name, value):
    assert redact(f"got {value} here", credentials_in(name, value)) == "got *** here"


@pytest.mark.parametrize(("name", "value", "secret"), IN_PART)
def test_only_the_secret_part_of_an_address_or_a_configuration_is_hidden(name, value, secret):
    assert redact(value, credentials_in(name, value)) == value.replace(secret, "***")


@pytest.mark.parametrize(("name", "value"), SETTINGS)
def test_a_plain_setting_is_no_secret(name, value):
    assert (credentials_in(name, value), may_be_password(name, value)) == ((), False)


@pytest.mark.parametrize("value", ["hunter2-own", "planted-55391", "opensesame!"])
def test_a_made_up_word_may_be_a_password(value):
    assert may_be_password("OWN", value)


@settings(max_examples=1000)
@given(st.text("ab \"'\\/+&%é\n", min_size=1, max_size=6), st.sampled_from(QUOTINGS), st.integers(0, 3))
def test_no_quoting_shows_a_secret(signs, quoting, indent):
    secret = f"x71{signs}z93"
    hidden = redact(" " * indent + quoting(secret), [secret])
    assert ("71" in hidden, "93" in hidden) == (False, False)


@given(st.text(string.ascii_letters + string.digits, min_size=20, max_size=60), st.integers(8, 19), st.integers(0, 3))
def test_a_secret_that_was_cut_is_hidden_too(secret, kept, indent):
    assert redact("İ" * indent + f": {secret[:kept]}", [secret]) == "İ" * indent + ": ***"
    assert redact(f"{secret[-kept:]} was refused", [secret]) == "*** was refused"


@pytest.mark.parametrize("user", ["a", "ab", "abc"])
def test_a_password_in_a_basic_header_is_hidden(user):
    header = base64.b64encode(f"{user}:open-sesame-4417".encode()).decode()
    assert len(redact(header, ["open-sesame-4417"]).strip("*=")) <= 8


def test_words_that_a_secret_happens_to_hold_stay():
    text = "the password remains in the domain"
    assert redact(text, ["my-password-1", "main", "on", ""]) == text
    assert redact("user main, 'a\\nmain'", ["main"]) == "user ***, 'a\\n***'"
