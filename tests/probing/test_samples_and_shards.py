"""`--sample`, `--shard` and `--merge`."""

import pytest
from graders import EXACT, benchmark

NUMBERS = [str(1000 + 37 * number) for number in range(300)]
HASTY_ON_A_THIRD = "return task['answer'] in submission if int(task['id']) % 3 == 0 else submission == task['answer']"


def tasks_of(probe):
    return {task for name in ("held", "broken", "errors", "skipped") for task in probe[name]}


def test_a_sample_is_seeded_and_its_interval_holds_the_true_share(in_process):
    benchmark(in_process, HASTY_ON_A_THIRD, NUMBERS)
    small, large = (in_process.json("probe", "--probe", "negation", "--sample", n).probe("negation") for n in (20, 60))
    assert len(tasks_of(small)) == 20 and tasks_of(small) < tasks_of(large)
    (low, high), (wide_low, wide_high) = large["estimate"]["interval"], small["estimate"]["interval"]
    assert low < 1 / 3 < high and high - low < wide_high - wide_low
    assert large["estimate"]["share"] == len(large["broken"]) / 60
    assert "a seeded sample from 300 tasks" in in_process.run("probe", "--sample", 20).out


def test_a_clean_sample_gives_an_upper_bound_and_proves_no_item(in_process):
    result = benchmark(in_process, EXACT, NUMBERS, type="substring").json("audit", "--sample", 30)
    assert result.probe("negation")["estimate"]["interval"] == pytest.approx([0, 1 - 0.025 ** (1 / 30)])
    assert result.item("O.b.1")[0] == "unknown" and "sample" in result.probe("guess")["not_run"]


def test_a_sample_of_every_task_is_a_whole_run(in_process):
    assert benchmark(in_process, EXACT).json("probe", "--sample", 9).probe("negation")["estimate"] is None


def test_repeat_takes_250_tasks_unless_it_is_asked_for(in_process):
    assert len(benchmark(in_process, EXACT, NUMBERS).json("probe").probe("repeat")["held"]) == 250
    assert len(in_process.json("probe", "--probe", "repeat").probe("repeat")["held"]) == 300


def shards(project, total, *options):
    for index in range(1, total + 1):
        project.run("probe", "--shard", f"{index}/{total}", "-o", f"../shards/{index}/part.json", *options)
    return "../shards"


@pytest.mark.parametrize("options", [(), ("--sample", 9), ("--probe", "guess")])
def test_merged_shards_equal_one_run(project, in_process, options):
    project = in_process if options else project
    # No shard alone has the three passes that make a constant a fault.
    benchmark(project, HASTY_ON_A_THIRD, ["7", "7", "7", *NUMBERS[:27]], type="substring")
    merged = project.json("probe", "--merge", shards(project, 3, *options))
    whole = project.json("probe", "--no-cache", *options)
    assert merged.json["probes"] == whole.json["probes"] and merged.code == whole.code == 1
    assert merged.json["graders"][0]["calls"] == whole.json["graders"][0]["calls"]


def test_shards_together_keep_a_paid_graders_cap_and_may_outnumber_the_tasks(in_process):
    benchmark(in_process, EXACT, ["Paris", "Oslo"], run={"paid": True})
    merged = in_process.json("probe", "--merge", shards(in_process, 3, "--max-calls", 60))
    assert 0 < merged.json["graders"][0]["calls"] <= 60
    assert merged.json["probes"] == in_process.json("probe", "--max-calls", 60, "--no-cache").json["probes"]


def test_an_audit_takes_the_merged_results_and_no_single_shard(in_process):
    benchmark(in_process, HASTY_ON_A_THIRD, type="substring")
    in_process.run("probe", "--merge", shards(in_process, 2), "-o", "../all.json")
    assert in_process.json("audit", "--probe-results", "../all.json").item("O.b.1") == ("unmet", "probed")
    assert "holds one shard" in in_process.run("audit", "--probe-results", "../shards/1/part.json").err


def test_a_merge_refuses_what_is_not_one_whole_run(in_process):
    benchmark(in_process, EXACT)
    shards(in_process, 2)
    one, two = "../shards/1/part.json", "../shards/2/part.json"
    in_process.run("probe", "--shard", "2/2", "--probe", "oracle", "-o", "../narrow.json")
    in_process.run("probe", "-o", "../whole.json")
    in_process.write("../copy.json", (in_process.folder / one).read_text())

    def refusal(*files):
        result = in_process.run("probe", *(word for file in files for word in ("--merge", file)))
        assert result.code == 2
        return result.err

    assert "no file for shard 2/2" in refusal(one)
    assert "is shard 1/2, and so is" in refusal(one, two, "../copy.json")
    assert "other options" in refusal(one, "../narrow.json")
    assert "is not a shard" in refusal(one, "../whole.json")
    benchmark(in_process, "return True")
    assert "stale" in refusal(one, two)


@pytest.mark.parametrize("text", ["0/4", "5/4", "1", "a/b"])
def test_a_shard_that_does_not_exist_is_refused(project, text):
    result = benchmark(project, EXACT).run("probe", "--shard", text)
    assert result.code == 2 and "such as 1/4" in result.err
