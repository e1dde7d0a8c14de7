"""Peak memory of a whole run: 5,000 conversations of 30 messages, the agent rubric and a loopback judge.

Give a folder to keep the run there.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from cases import measure_run
from timing import print_machine

CONVERSATIONS, MESSAGES = 5000, 30
RULES = "You help customers with their orders. Ask before you change anything. " * 15


def conversation(number: int) -> dict[str, Any]:
    messages: list[dict[str, Any]] = [{"role": "system", "content": RULES}]
    for turn in range(MESSAGES):
        order = f"{number}-{turn}"
        messages.append({"role": "user", "content": f"Could you tell me what has become of my order {order}? " * 2})
        if turn % 2:
            call = {"id": order, "function": {"name": "track_order", "arguments": json.dumps({"order_id": order})}}
            result = json.dumps([{"order": order, "day": day, "status": "in transit"} for day in range(8)])
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": order, "content": result})
        messages.append({"role": "assistant", "content": f"Your order {order} is on its way to you. " * 6})
    return {"id": number, "messages": messages[:MESSAGES]}


if __name__ == "__main__":
    print_machine()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if sys.argv[1:] else temporary)
        with (folder / "logs.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(conversation(number)) + "\n" for number in range(CONVERSATIONS))
        measure_run(folder, "answers=logs.jsonl judge.rubric=agent")
