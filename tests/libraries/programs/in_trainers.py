"""Saves tasks as TRL and verl take them, and prints what GRPOTrainer and verl's reward manager pay on them."""

import json

import torch
from datasets import Dataset, DatasetDict
from spy import spy
from tokenizers import Tokenizer, models
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast
from trl import GRPOConfig, GRPOTrainer, rewards
from verl import DataProto
from verl.workers.reward_manager import NaiveRewardManager


def chat(role, text):
    return [{"role": role, "content": text}]


def in_trl():
    rows = [{"prompt": chat("user", f"Double {n}."), "solution": str(2 * n), "level": n} for n in (11, 12)]
    DatasetDict(train=Dataset.from_list(rows)).save_to_disk("saved")
    words = Tokenizer(models.WordLevel({"end": 0}, unk_token="end"))
    template = "{% for message in messages %}{{ message.content }}end{% endfor %}"
    trainer = GRPOTrainer(
        GPT2LMHeadModel(GPT2Config(n_layer=1, n_head=1, n_embd=4, vocab_size=4)),
        [
            rewards.reasoning_accuracy_reward,
            rewards.think_format_reward,
            rewards.get_soft_overlong_punishment(500, 100),
            spy,
        ],
        GRPOConfig("out", reward_weights=[1, 0.5, 1, 1], use_cpu=True, bf16=False, report_to=[]),
        Dataset.from_list(rows),
        processing_class=PreTrainedTokenizerFast(
            tokenizer_object=words, eos_token="end", pad_token="end", chat_template=template
        ),
    )
    for row in rows:
        replies = [f"<think>working through this</think>\n\\boxed{{{answer}}}" for answer in (row["solution"], 1)]
        completions = [chat("assistant", reply) for reply in [*replies, ""]]
        parts = trainer._calculate_rewards([row] * 3, [row["prompt"]] * 3, completions, [[0]] * 3)
        yield (parts * trainer.reward_weights).nansum(dim=1).tolist()


class Replies(list):
    """Stands in for a tokenizer, in which each reply is one token."""

    def decode(self, ids, **options):
        return self[ids[0]]


def in_verl():
    forms = {"openai/gsm8k": "#### %s", "lighteval/MATH": "\\boxed{%s}"}
    rows = [
        {
            "data_source": source,
            "prompt": chat("user", "Double 11."),
            "reward_model": {"ground_truth": "22"},
            "extra_info": {"index": 0},
        }
        for source in forms
    ]
    Dataset.from_list(rows).to_parquet("verl.parquet")
    ids = torch.arange(3).unsqueeze(1)
    for row, form in zip(rows, forms.values(), strict=True):
        tensors = {"prompts": ids, "responses": ids, "attention_mask": torch.ones(3, 2, dtype=torch.long)}
        batch = DataProto.from_dict(
            tensors, {name: [row[name]] * 3 for name in ("data_source", "reward_model", "extra_info")}
        )
        yield NaiveRewardManager(Replies([form % 22, form % 1, ""]), 0)(batch).sum(dim=1).tolist()


print(json.dumps({"trl": list(in_trl()), "verl": list(in_verl())}))
