#!/bin/sh
# Asks a real model a question that the mock does not know. Name the model, as in:
#
#   real-model.sh ollama:qwen3
#   ANTHROPIC_API_KEY=... real-model.sh anthropic:NAME
#   OPENAI_API_KEY=... real-model.sh openai:NAME      (OPENAI_BASE_URL names another server)
set -eu
model=${1:?name a model, such as ollama:qwen3}
question="Which coupon has brought in the most revenue?"

[ -e shop.duckdb ] || sluice seed shop.duckdb

# All that the model will be sent.
sluice ask --db shop.duckdb --show-prompt "$question" >prompt.txt

sluice ask --db shop.duckdb --model "$model" "$question"
