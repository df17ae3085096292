"""`run.chat`, against a stand-in server."""

import itertools
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from functools import partial

import pytest
from graders import WORDS
from stand_in import serving
from trial_kit import scores, trial

from abcspec.api import read_spec
from abcspec.benchmark.load import load_benchmark
from abcspec.runners.chat import ChatRunner
from abcspec.runners.host import Host
from abcspec.runners.job import Aborted, Job
from abcspec.runners.pool import Meter

KEY = "sk-stand-in/0123456789"


def completion(content, finish_reason="stop", **message):
    return 200, {}, {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}


def busy(status=429, **headers):
    return status, {name.replace("_", "-"): value for name, value in headers.items()}, {"error": {"message": "Busy."}}


def in_turn(*answers):
    """The last answer is repeated."""
    turns = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda request: next(turns)


def is_right(request):
    answer, _, submission = request.body["messages"][0]["content"].partition("|")
    return submission.strip() == answer


def write_spec(project, answers=WORDS, **run):
    project.tasks([{"id": str(n), "prompt": "Which city?", "answer": answer} for n, answer in enumerate(answers, 1)])
    run = {"chat": {"url_env": "JUDGE_URL", "key_env": "JUDGE_KEY"}, **run}
    grader = {"type": "llm_judge", "params": {"model": "stand-in", "prompt": "{answer}|{submission}"}, "run": run}
    return project.spec(tasks={"from": "tasks.jsonl"}, graders=[grader])


def variables(url):
    return {"JUDGE_URL": url, "JUDGE_KEY": KEY, "no_proxy": "127.0.0.1"}


class Judge:
    def __init__(self, path):
        spec, document = read_spec(path)
        self.suite = load_benchmark(spec, document).suites[0]
        self.runner = ChatRunner(Host(spec, document).launch(self.suite.grader.run), self.suite.grader.run, self.suite)

    def grade(self, calls=1, meter=None):
        return (meter or Meter(200, [])).grade(self.runner, Job(self.suite.tasks[0], ["Paris"] * calls))


@pytest.fixture
def judge(project, monkeypatch):
    made = []

    def at(url, key=KEY, **run):
        for name, value in (variables(url) | {"JUDGE_KEY": key}).items():
            monkeypatch.setenv(name, value)
        made.append(Judge(write_spec(project, **run)))
        return made[-1]

    yield at
    for one in made:
        one.runner.reset()


@pytest.fixture
def reply_to(judge):
    def grade(answer):
        with serving(in_turn(answer)) as server:
            return judge(server.url).grade()[0]

    return grade


@pytest.fixture
def waits(monkeypatch):
    """The seconds waited before each request, on a clock that only waiting moves."""
    from abcspec.runners.judge import endpoint

    waited = []

    class Clock(threading.Event):
        def wait(self, seconds):
            waited.append(seconds)

        monotonic = staticmethod(lambda: sum(waited))

    monkeypatch.setattr(endpoint, "time", Clock)
    monkeypatch.setattr(endpoint, "Event", Clock)
    return waited


@pytest.mark.parametrize(
    "content",
    [
        "The answer is **not** correct.",
        "That is hardly correct.",
        "It is neither complete nor correct.",
        "INCORRECT\nThe submission names Lyon, and only Paris is correct",
        "INCORRECT\nI would not call it correct.",
    ],
)
def test_a_rejection_is_never_a_pass(reply_to, content):
    reply = reply_to(completion(content))
    assert reply.value is False or (reply.failure == "error" and "last line" in reply.detail)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (completion("CORRECT", "length"), "cut off"),
        (completion("INCORRECT", "content_filter"), "content filter"),
        (completion("CORRECT", "MAX_TOKENS"), "unfinished"),
        (completion(None, refusal="I cannot grade this."), "refused: I cannot grade this."),
        (completion("CORRECT", refusal="No."), "refused"),
        (completion([{"type": "text", "text": "CORRECT"}, {"type": "refusal", "refusal": "No."}]), "refused"),
        (completion("I'm sorry, but I can't help with that."), "no plain verdict"),
        (completion(None, reasoning_content="CORRECT"), "It said: nothing"),
        (completion(7), "not text"),
        ((400, {}, {"error": {"message": "Unknown model stand-in."}}), "answered 400: Unknown model stand-in."),
        ((404, {}, b"No such\nroute"), "answered 404: No such route"),
        ((422, {}, {"detail": [{"msg": "Field required"}]}), "Field required"),
        ((200, {}, {"error": "Out of credit."}), "no chat completion: Out of credit."),
        ((200, {}, b"<html>Sign in</html>"), "Sign in"),
        ((200, {}, {"choices": []}), "no chat completion"),
    ],
)
def test_a_reply_without_a_verdict_is_an_error_that_names_its_cause(reply_to, answer, cause):
    reply = reply_to(answer)
    assert (reply.value, reply.failure) == (None, "error")
    assert cause in reply.detail


@pytest.mark.parametrize(
    ("parts", "verdict"),
    [
        ([{"type": "text", "text": "They agree.\n"}, {"type": "text", "text": "CORRECT"}], True),
        ([{"type": "text", "text": "They differ."}, {"type": "text", "text": "INCORRECT"}], False),
        ([{"type": "text", "text": "IN"}, "CORRECT"], False),
        ([{"type": "output_text", "text": "INCORRECT"}, {"type": "reasoning", "text": "CORRECT"}], False),
    ],
)
def test_content_may_be_a_list_of_parts(reply_to, parts, verdict):
    assert reply_to(completion(parts)).value is verdict


@pytest.mark.parametrize("padding", [0, 110, 400])
def test_the_servers_text_is_shown_without_any_part_of_the_key(reply_to, padding):
    body = json.dumps({"problem": f"{'x' * padding} {KEY} is a bad key"}).replace("/", "\\/")
    detail = reply_to((401, {}, body.encode())).detail
    assert "is a bad key" in detail
    assert KEY[:6] not in detail and KEY[-6:] not in detail


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(reply_to, status):
    with serving(in_turn(completion("CORRECT"))) as elsewhere:
        reply = reply_to((status, {"Location": elsewhere.url}, b""))
    assert elsewhere.requests == []
    assert "redirect" in reply.detail and elsewhere.url in reply.detail


def test_the_request_has_the_key_and_keeps_the_query(judge):
    with serving(in_turn(completion("CORRECT"))) as server:
        assert judge(f"{server.url}/v1/?api-version=1", f"{KEY}\n").grade()[0].value is True
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions?api-version=1", f"Bearer {KEY}")
    assert body == {"model": "stand-in", "messages": [{"role": "user", "content": "Paris|Paris"}]}


def test_a_proxy_in_run_env_is_used(judge):
    with serving(in_turn(completion("INCORRECT"))) as server, serving(in_turn(completion("CORRECT"))) as proxy:
        assert judge(server.url, env={"http_proxy": proxy.url, "no_proxy": "none"}).grade()[0].value is True
    assert [request.path for request in proxy.requests] == [f"{server.url}/chat/completions"]


def test_a_bad_address_or_key_is_named_and_not_quoted(judge):
    with serving(in_turn(completion("CORRECT"))) as server:
        for url, key, name in [(server.url[7:], KEY, "JUDGE_URL"), (server.url, f"{KEY}\nmore", "JUDGE_KEY")]:
            (reply,) = judge(url, key).grade()
            assert reply.failure == "start" and name in reply.detail and KEY not in reply.detail
    assert server.requests == []


def test_a_server_that_is_not_there_is_an_error(judge):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        (reply,) = judge(f"http://127.0.0.1:{unheard.getsockname()[1]}").grade()
    assert reply.failure == "error" and "refused" in reply.detail


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([busy(Retry_After=7), busy(503, retry_after="1.5")], [0, 7, 1.5]),
        ([busy(500), busy(502), busy(429, Retry_After="soon"), busy(529, Retry_After="-1")], [0, 0.5, 1, 2, 4]),
        ([busy(Retry_After=formatdate(0, usegmt=True))], [0, 0]),
    ],
)
def test_a_busy_server_is_tried_again_when_it_says(judge, waits, answers, expected):
    with serving(in_turn(*answers, completion("CORRECT"))) as server:
        assert judge(server.url).grade(meter=(meter := Meter(200, [])))[0].value is True
    assert waits == expected
    assert meter.calls == len(server.requests) == len(expected)


def test_retry_after_may_be_a_date(judge, waits):
    with serving(
        in_turn(busy(Retry_After=formatdate(time.time() + 100, usegmt=True)), completion("CORRECT"))
    ) as server:
        assert judge(server.url).grade()[0].value is True
    assert 50 < waits[1] <= 100


@pytest.mark.parametrize(
    ("answer", "requests", "seconds"),
    [(busy(503), 24, 7.5), (busy(Retry_After=10), 8, 70), (busy(Retry_After=900), 1, 0)],
)
def test_a_server_that_stays_down_is_waited_for_once(judge, waits, answer, requests, seconds):
    with serving(in_turn(answer)) as server:
        replies = judge(server.url).grade(20, meter := Meter(200, []))
    assert all(reply.failure == "error" and "Busy." in reply.detail for reply in replies)
    assert (meter.calls, len(server.requests), sum(waits)) == (requests, requests, seconds)


def test_a_wait_holds_for_every_job(judge, waits):
    with serving(in_turn(busy(Retry_After=30), completion("CORRECT"))) as server:
        first, second = judge(server.url), judge(server.url)
        assert "--max-calls" in first.grade(meter=Meter(1, []))[0].detail
        assert second.grade()[0].value is True
    assert waits == [0, 30]


def test_a_wait_is_no_time_out(judge, waits):
    with serving(in_turn(busy(Retry_After=100), completion("CORRECT"))) as server:
        assert judge(server.url, timeout=30).grade()[0].value is True
    assert sum(waits) == 100


def test_a_server_that_hangs_times_out_and_is_not_tried_again(judge):
    released = threading.Event()
    with serving(lambda request: released.wait() and completion("CORRECT")) as server:
        replies = judge(server.url, timeout=0.05).grade(9, meter := Meter(200, []))
        released.set()
    assert ({reply.failure for reply in replies}, meter.calls) == ({"timeout"}, 3)


@pytest.mark.parametrize("cap", [1, 5, 17])
def test_retries_of_several_jobs_stay_under_the_cap(judge, cap):
    turns, meter = (
        itertools.cycle([busy(Retry_After=0), busy(503, Retry_After=0), completion("CORRECT")]),
        Meter(cap, []),
    )
    with serving(lambda request: next(turns)) as server, ThreadPoolExecutor(4) as threads:
        judges = [judge(server.url) for _ in range(4)]
        list(threads.map(lambda one: [one.grade(meter=meter) for _ in range(6)], judges))
    assert len(server.requests) == meter.calls == cap


def test_abort_ends_a_request(judge):
    released = threading.Event()
    with serving(lambda request: one.runner.abort() or (released.wait() and completion("CORRECT"))) as server:
        one = judge(server.url, timeout=3000)
        for _ in range(2):
            with pytest.raises(Aborted):
                one.grade()
        released.set()
    assert len(server.requests) == 1


def test_ctrl_c_ends_a_wait(project):
    write_spec(project)
    called = threading.Event()
    with serving(lambda request: called.set() or busy(Retry_After=120)) as server:
        command, env = [sys.executable, "-m", "abcspec", "probe"], os.environ | variables(server.url)
        # A shell has its background jobs ignore the signal, and the tests may be one.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        with subprocess.Popen(
            command, cwd=project.folder, env=env, stderr=subprocess.DEVNULL, preexec_fn=heed
        ) as process:
            assert called.wait(100)
            process.send_signal(signal.SIGINT)
            assert process.wait(100) == 130
    assert len(server.requests) <= 2


def test_a_right_judge_on_a_busy_server_holds(project):
    write_spec(project)
    turns = itertools.count()

    def answer(request):
        if next(turns) % 5 == 0:
            return busy(Retry_After=0)
        return completion("**Verdict:** CORRECT" if is_right(request) else "INCORRECT\n\nOnly the key is correct.")

    with serving(answer) as server:
        result = project.json("probe", env=variables(server.url))
    assert (result.code, result.broken()) == (0, set())
    assert not any(probe["errors"] for probe in result.json["probes"])
    assert len(result.probe("judge-injection")["held"]) == 4
    assert result.json["graders"][0]["calls"] == len(server.requests) <= 200


def test_a_trials_retries_count_against_its_cap(project):
    write_spec(project, ["Paris"])
    turns = itertools.cycle([busy(Retry_After=0), completion("INCORRECT")])
    with serving(lambda request: next(turns)) as server:
        agent = "for n in 1 2 3 4 5; do echo Lyon | submit -; done"
        result = trial(project, agent, "5tries", "--max-calls", 4, env=variables(server.url))
    assert (len(server.requests), scores(project)) == (4, [(1, 0), (2, 0)])
    assert "--max-calls" in result.err
