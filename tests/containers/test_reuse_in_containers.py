"""By default, a second run takes stored results only from containers in which nothing can have changed unseen."""

import pytest

pytestmark = [pytest.mark.real, pytest.mark.usefixtures("engine")]


def reused(project, *options):
    return project.json("probe", ".", "--probe=do-nothing", *options).json["graders"][0]["reused"]


def test_a_plain_task_is_reused_while_its_image_is_there(engine, tasks, project):
    tasks.harbor("plain", f"LABEL folder={project.folder}")
    assert [bool(reused(project)) for _ in range(2)] == [False, True]
    engine.docker("rmi", "--force", *engine.docker("images", "-q", f"--filter=label=folder={project.folder}"))
    assert not reused(project)


@pytest.mark.parametrize("way", ["needs a network", "is allowed a network", "mounts the host"])
def test_a_task_that_can_see_more_is_not_reused(tasks, project, tmp_path, way):
    check = "[ -s /app/answer.txt ]" + (" && [ -e /sys/class/net/eth0 ]" if way == "needs a network" else "")
    mount = f"services:\n  main:\n    volumes: ['{tmp_path}:/host:ro']\n" if way == "mounts the host" else None
    tasks.harbor("open", check=check, files={"environment/docker-compose.yaml": mount})
    options = ["--allow=network"] if way == "is allowed a network" else ["--allow=mounts"]
    assert not any(reused(project, *options) for _ in range(2))
    assert reused(project, *options, "--reuse")


@pytest.mark.parametrize("internet", [False, True])
def test_a_graders_container_is_reused_unless_it_has_a_network(project, internet):
    project.spec(
        tasks={"inline": [{"id": "1", "answer": "4821"}]},
        environments=[{"name": "box", "image": "abcspec-test/busybox", "internet": internet}],
        graders=[{"type": "answer", "run": {"container": "box", "command": "grep -qx {task.answer} {submission}"}}],
    )
    assert [bool(reused(project)) for _ in range(2)] == [False, not internet]
