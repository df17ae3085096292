import verifiers as vf
from datasets import Dataset


def right(parser, completion, answer, info):
    return float(parser.parse_answer(completion) == answer == str(2 * info["n"]))


def broken(completion):
    raise ValueError("the rubric counts this as 0")


def load_environment(tasks):
    rows = [{"question": f"Double {n}.", "answer": str(2 * n), "info": {"n": n}} for n in range(11, 11 + tasks)]
    parser = vf.XMLParser(["plan", "reply"], answer_field="reply")
    rubric = vf.Rubric([right, parser.get_format_reward_func(), broken], [2, 0.5, 1], parser)
    return vf.SingleTurnEnv(dataset=Dataset.from_list(rows), parser=parser, rubric=rubric, system_prompt="Be brief.")
