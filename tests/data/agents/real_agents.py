"""Runs one small agent through the real openai, anthropic and langchain-core, and saves their logs and traces.

Its arguments are the addresses of a chat completions server, a Responses server and a Messages server.
"""

import json
import sys
from pathlib import Path

import anthropic
import mlflow
import openai
from langchain_core.documents import Document
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, HumanMessage, messages_to_dict
from langchain_core.messages.utils import convert_to_messages
from langchain_core.tools import tool

CHAT, RESPONSES, MESSAGES = sys.argv[1:]
QUESTION = "Where is parcel 12?"
TOOLS = [{"type": "function", "function": {"name": name, "parameters": {}}} for name in ("track", "close_account")]


@tool
def track(parcel: int) -> str:
    """Finds a parcel."""
    return "depot"


def save(name, *rows):
    Path(f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def chat(question):
    client, messages, requests = (
        openai.OpenAI(base_url=CHAT, api_key="none"),
        [{"role": "user", "content": question}],
        [],
    )
    while True:
        response = client.chat.completions.create(model="m", messages=messages, tools=TOOLS)
        requests.append({"request": {"messages": [*messages], "tools": TOOLS}, "response": response.model_dump()})
        messages.append((message := response.choices[0].message).model_dump())
        if not message.tool_calls:
            return messages, requests
        messages += [{"role": "tool", "tool_call_id": call.id, "content": "depot"} for call in message.tool_calls]


messages, requests = chat(QUESTION)
save("chat", {"messages": messages})
save("chat_requests", *requests)

called, reply = convert_to_messages([messages[1] | {"content": ""}])[0], AIMessage(messages[-1]["content"])
saved = [HumanMessage(QUESTION), called, track.invoke(called.tool_calls[0]), reply]
save("langchain_dumpd", {"messages": dumpd(saved)})
save("langchain_dicts", {"messages": messages_to_dict(saved)})
save("langchain_models", {"messages": [each.model_dump() for each in saved]})

client = openai.OpenAI(base_url=RESPONSES, api_key="none")
first = client.responses.create(model="m", input=QUESTION)
result = [{"type": "function_call_output", "call_id": first.output[-1].call_id, "output": "depot"}]
second = client.responses.create(model="m", input=result, previous_response_id=first.id)
save(
    "responses_requests",
    {"request": {"input": QUESTION}, "response": first.model_dump()},
    {"request": {"input": result, "previous_response_id": first.id}, "response": second.model_dump()},
)

client, log = anthropic.Anthropic(base_url=MESSAGES, api_key="none"), [{"role": "user", "content": QUESTION}]
first = client.messages.create(model="m", max_tokens=99, messages=log)
log += [{"role": "assistant", "content": [block.model_dump() for block in first.content]}]
log += [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": first.content[-1].id, "content": "depot"}]}]
save("anthropic", {"messages": [*log, client.messages.create(model="m", max_tokens=99, messages=log).model_dump()]})

mlflow.set_tracking_uri("sqlite:///agent.db")
mlflow.set_experiment("agent")
mlflow.openai.autolog()


@mlflow.trace(span_type="RETRIEVER")
def retrieve(query):
    return [Document("Parcels wait at the depot.").model_dump()]


@mlflow.trace(span_type="AGENT")
def agent(question):
    mlflow.update_current_trace(tags={"release": "old" if "Close" in question else "new"})
    retrieve(question)
    return chat(question)[0][-1]["content"]


agent("Close it.")
agent(QUESTION)
mlflow.flush_trace_async_logging()
