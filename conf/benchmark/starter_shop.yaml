# 12 questions to a made-up bike shop, whose facts are in experiment=quickstart. Model-written.
name: starter_shop
plugin: fastchat
language: en
questions: starter_shop.jsonl
shipped: true
