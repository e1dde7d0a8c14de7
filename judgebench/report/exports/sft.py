"""export=sft: each question's best answer, as the `prompt` and `completion` that TRL's SFTTrainer reads."""

import json

from judgebench.analysis.estimator import grouped
from judgebench.analysis.raters import Rater
from judgebench.errors import InputError
from judgebench.messages import note, worded
from judgebench.records import sample_name
from judgebench.report.exports.chats import Chats, values_to_learn_from
from judgebench.report.result import Evidence

SFT = "sft.jsonl"


def sft_file(rater: Rater, result: Evidence, floor: float) -> str:
    """Writes a row for each question and turn whose best answer reaches the floor."""
    if rater.compares:
        raise InputError(worded("sft_needs_values"))
    chats, values, rows = Chats(result), values_to_learn_from(rater), []
    by_turn = grouped(list(values), lambda place: place[:2])
    for (case, turn), places in by_turn.items():
        usable = [
            (value, chat, place)
            for place in places
            if (value := values[place]) is not None and round(value, 9) >= floor and (chat := chats.up_to(*place))
            if chat.reply.strip() and not (chat.has_calls or chat.is_cut_off)
        ]
        if usable:
            value, chat, place = max(usable, key=lambda each: each[0])
            origin = {
                "case": case,
                "turn": turn,
                "rater": rater.name,
                "model": sample_name(*place[2:]),
                "verdict": value,
            }
            rows.append({"prompt": chat.prompt_messages, "completion": chat.reply_messages, **origin})
    note("sft_written", name=SFT, count=len(rows), total=len(by_turn), floor=f"{floor:g}")
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
