"""Pairwise judging by log-probabilities (3 models, all pairs, both orders) against one plain forward pass a prompt."""

import argparse

import torch
from timing import MT_BENCH, client, print_machine, timed

from judgebench.data.downloads import DataFolder
from judgebench.data.questions.question_files import spread_subset
from judgebench.judging.cases import pair_cases, pairings
from judgebench.judging.judge import Judge
from judgebench.judging.prompts.prompt_set import PromptSet
from judgebench.judging.references import select_references
from judgebench.judging.settings import JudgeSettings
from judgebench.models.backends.hf.loading import load_tokenizer, load_weights
from judgebench.models.backends.hf.settings import HfSettings
from judgebench.models.caller import Caller

MODELS = ["gpt-3.5-turbo", "vicuna-13b-v1.2", "alpaca-13b"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--dtype", default="auto")
    parser.add_argument("--questions", type=int, default=8)
    options = parser.parse_args()
    print_machine()
    model, settings = (
        HfSettings(path=options.model, dtype=options.dtype),
        JudgeSettings(mode="pairwise", verdict="logprobs"),
    )
    questions = spread_subset(MT_BENCH.load_questions(DataFolder()), options.questions, 0)
    answers = MT_BENCH.released_answers(DataFolder(), questions)
    cases = pair_cases(
        select_references(questions, settings, MT_BENCH.reference_categories), answers, pairings(MODELS, None)
    )
    judge, caller = Judge("", {}, client(model, None), PromptSet(settings, "en"), 0), Caller(show_progress=False)
    judge.rate_all(cases[:1], caller)
    ours, judgments = timed(f"judgebench, {len(cases)} prompts", lambda: judge.rate_all(cases, caller))
    judge.model.close()

    tokenizer, weights = load_tokenizer(model), load_weights(model)
    labels = [tokenizer.encode(label, add_special_tokens=False)[0] for label in "ABC"]

    @torch.inference_mode()
    def plain(content: str) -> int:
        chat = tokenizer.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True, tokenize=False
        )
        tokens = tokenizer(f"{chat}Verdict: [[", add_special_tokens=False, return_tensors="pt").input_ids.to(
            weights.device
        )
        return int(weights(input_ids=tokens, use_cache=False).logits[0, -1, labels].argmax())

    plain("Hello")
    seconds, choices = timed(
        "plain forward passes", lambda: [plain(judgment.prompt[0].content) for judgment in judgments]
    )
    # Near ties can differ, as judgebench also weighs the "]]" that follows the label.
    same = sum(("model", "opponent", "tie")[choice] == j.winner for choice, j in zip(choices, judgments, strict=True))
    print(f"judgebench is {seconds / ours:.2f} times as fast; {same} of {len(cases)} verdicts identical")


if __name__ == "__main__":
    main()
