#!/bin/sh
# Scores two sets of answers to questions about a CSV file, and shows what changed between them.
# To score a model, put `--model NAME` in place of `--predictions FILE`.
set -eu
here=$(dirname "$0")

sluice eval "$here/golden.yaml" --predictions "$here/before.sql" --save before.json
echo
sluice eval "$here/golden.yaml" --predictions "$here/after.sql" --baseline before.json \
    --min-accuracy 100%
