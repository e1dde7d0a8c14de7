# 18 short two-turn Japanese questions that come with judgebench. Model-written; for trying things out.
name: starter_ja
plugin: fastchat
language: ja
questions: starter_ja.jsonl
shipped: true
reference_categories: [math, reasoning, coding, japan]
