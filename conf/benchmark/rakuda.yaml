# Rakuda (YuzuAI): 40 one-turn questions on Japan's geography, politics, history and society. No references.
name: rakuda
plugin: fastchat
language: ja
questions: rakuda/question.jsonl
