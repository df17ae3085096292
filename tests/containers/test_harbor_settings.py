"""What a task's settings mean, as far as that needs no engine."""

import json
import os
import pickle

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from abcspec.importers.task_folders.search import Unread, read_folder
from abcspec.runners import rewards
from abcspec.runners.containers import fitness

OFFLINE = '[environment]\nnetwork_mode = "no-network"\n'


@pytest.fixture
def read(tasks, project):
    def read(config="", main=None, **top):
        compose = json.dumps({"services": {"main": main}, **top}) if main else None
        tasks.harbor("task", config=config, files={"environment/docker-compose.yaml": compose})
        return pickle.loads(pickle.dumps(read_folder(project.folder / "task")))

    return read


@pytest.mark.parametrize(
    ("name", "content", "value"),
    [
        ("reward.txt", b" 0.5\r\n", 0.5),
        ("reward.txt", b"+1e0", 1),
        ("reward.json", b'{"reward": true, "style": 0}', 1),
        ("reward.json", b'{"accuracy": 0.25}', 0.25),
        *(("reward.txt", text, None) for text in (b"", b"true", b"inf", b'{"reward": 1}', b"\xef\xbb\xbf1", b"1\n1")),
        *(
            ("reward.json", text, None)
            for text in (b"1", b"{}", b"[1]", b'{"reward": "1"}', b'{"reward": 1, "a": NaN}')
        ),
        ("reward.json", b'{"reward": 1, "why": "matches"}', None),
    ],
)
def test_harbors_reward_files(name, content, value):
    reply = rewards.harbor_reply(name, content, "")
    assert (reply.value, reply.failure) == (value, "error" if value is None else None)


def test_a_commands_reward_file_is_read_more_freely():
    texts = (b"true", b"0.5", b'{"reward": 1, "why": "matches"}')
    assert [rewards.reward_reply("reward.txt", text, "").value for text in texts] == [True, 0.5, 1]


@pytest.mark.parametrize(
    ("written", "in_toml", "in_compose"),
    [
        ("${SET}", "host", "host"),
        ("${EMPTY:-other}", "", "other"),
        ("${UNSET:-a}b}", "a}b", "ab}"),
        ("a ${SET}", "a ${SET}", "a host"),
        ("$SET $$SET $${SET} $5", "$SET $$SET $${SET} $5", "host $SET ${SET} $5"),
        ("<${EMPTY-a}${UNSET:+b}${SET:+c}${UNSET}>", "<${EMPTY-a}${UNSET:+b}${SET:+c}${UNSET}>", "<c>"),
    ],
)
def test_harbor_and_compose_fill_in_variables_differently(read, monkeypatch, written, in_toml, in_compose):
    monkeypatch.setenv("SET", "host")
    monkeypatch.setenv("EMPTY", "")
    folder = fitness.as_run(read(f"[verifier.env]\nA = '{written}'", {"environment": {"A": written}}), ["env"])
    assert (folder.steps[0].verifier.env["A"], folder.main.env["A"]) == (in_toml, in_compose)


def test_nothing_comes_from_the_users_environment_unless_allowed(read, monkeypatch):
    monkeypatch.setenv("SET", "host")
    main = {"environment": ["A=${SET:-default}", "SET"], "build": {"args": {"B": "${SET}"}}}
    folder = read("[verifier.env]\nC = 'in ${SET}'", main)
    assert fitness.obstacle(folder, []) is None
    assert "host'" not in repr(folder := fitness.as_run(folder, []))
    assert (folder.main.env, folder.main.build.args) == ({"A": "default"}, (("B", ""),))


def test_only_secrets_are_blanked(read, monkeypatch):
    monkeypatch.setenv("MODE", "main")
    monkeypatch.setenv("OTHER", "sesame")
    folder = read("[verifier.env]\nMODE = '${MODE}'\nPASSWORD = '${OTHER}'\nAPI_KEY = 'written-here'")
    assert set(fitness.secrets_of(fitness.as_run(folder, ["env"]))) == {"sesame", "written-here"}


@pytest.mark.parametrize(
    ("main", "top", "key"),
    [
        ({"read_only": True}, {}, "read_only"),
        ({"shm_size": "plenty"}, {}, "shm_size"),
        ({"build": {"dockerfile_inline": "FROM scratch"}}, {}, "build.dockerfile_inline"),
        ({"deploy": {"resources": {"reservations": {"devices": [{"capabilities": ["gpu"]}]}}}}, {}, "deploy"),
        ({"networks": ["shared"]}, {"networks": {"shared": {"external": True}}}, "networks"),
        ({"volumes": ["v:/v"]}, {"volumes": {"v": {"driver_opts": {"device": "/srv"}}}}, "volumes.v.driver_opts"),
    ],
)
def test_a_compose_key_that_is_not_carried_out_skips_the_task(read, main, top, key):
    assert f"sets `{key}`" in fitness.obstacle(read("", main, **top), fitness.ALLOWANCES)


@pytest.mark.parametrize(
    ("config", "main", "is_sealed"),
    [
        ("", None, False),
        (OFFLINE, None, True),
        ("", {"network_mode": "none"}, True),
        ('[environment]\nnetwork_mode = "allowlist"\nallowed_hosts = ["shop.test"]', None, True),
        (OFFLINE, {"volumes": ["./data:/data"]}, True),
        (OFFLINE, {"network_mode": "bridge"}, False),
        (f'{OFFLINE}[verifier]\nnetwork_mode = "public"', None, False),
        (f"{OFFLINE}[verifier.environment]", None, False),
        ('network_mode = "no-network"\n[verifier]\nnetwork_mode = "no-network"', None, False),
        (OFFLINE, {"volumes": ["../../data:/data:ro"]}, False),
        (OFFLINE, {"cap_add": ["NET_ADMIN"]}, False),
    ],
)
def test_which_tasks_are_sealed(read, config, main, is_sealed):
    assert fitness.is_sealed(read(config, main), fitness.ALLOWANCES) is is_sealed


def test_by_default_only_a_run_shows_whether_a_task_gets_a_network(read):
    assert fitness.is_sealed(read(), [])


def test_a_special_file_of_the_host_is_a_privilege(read, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    folder = read("", {"volumes": [f"{tmp_path}/pipe:/pipe:ro"]})
    assert "--allow privileges" in fitness.obstacle(folder, ["mounts"])
    assert fitness.obstacle(folder, ["mounts", "privileges"]) is None


def test_a_script_that_writes_no_reward_for_a_wrong_answer_is_a_warning(tasks, project):
    script = "#!/bin/sh\nset -e\npytest /tests\necho 1 > /logs/verifier/reward.txt\n"
    tasks.harbor(
        "flawed", files={"tests/test.sh": script, "tests/test_total.py": "def test_total():\n    assert open('a')\n"}
    )
    tasks.harbor("sound")
    (finding,) = project.json("lint", ".").findings("missing-reward")
    assert (finding["severity"], finding["tasks"]) == ("warning", ["flawed"])


KEYS = ["tmpfs", "extra_hosts", "ulimits", "deploy", "devices", "volumes", "networks", "healthcheck", "shm_size"]
KEYS += ["build", "args", "environment", "resources", "limits", "target", "type", "test", "interval", "size", "soft"]
ODD_VALUES = st.recursive(
    st.sampled_from([None, True, -1, 1.5, "", "a:b", "a=b", "1.2.3s", "9" * 400, "${", "${A:?}", "$A", "tmpfs"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(KEYS), ODD_VALUES, min_size=1, max_size=2))
def test_any_compose_service_is_read_or_refused_with_its_file(read, main):
    folder = read("", main)
    if isinstance(folder, Unread):
        assert folder.complaint.path.endswith("docker-compose.yaml")
    else:
        assert isinstance(fitness.obstacle(folder, ["env"]), str | None)
