# 16 short two-turn questions that come with judgebench. Model-written; for trying things out, not for rankings.
name: starter
plugin: fastchat
language: en
questions: starter.jsonl
shipped: true
