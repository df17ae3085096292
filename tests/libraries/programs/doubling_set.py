import itertools
import re

import verifiers.v1 as vf


class Doubling(vf.TaskData):
    expected: str


class DoublingTask(vf.Task[Doubling]):
    @vf.reward(weight=2.0)
    async def right(self, trace):
        return float(re.findall(r"TOTAL: (\d+)", trace.last_reply) == [self.data.expected])


class DoublingSet(vf.Taskset[DoublingTask, vf.TasksetConfig]):
    INFINITE = True

    def load(self):
        for n in itertools.count(11):
            data = Doubling(prompt=f"Double {n}.", system_prompt="Be brief.", expected=str(2 * n))
            yield DoublingTask(data, self.config.task)
