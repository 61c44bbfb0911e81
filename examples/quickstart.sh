#!/bin/sh
# Seeds a shop in the working folder, queries it, asks it a question, and sees a write refused.
set -eu

sluice seed shop.duckdb

# Your own SQL goes through the guard, and so does a model's.
sluice query --db shop.duckdb "SELECT status, count(*) AS orders FROM orders GROUP BY ALL ORDER BY 2 DESC"

# With no --model the mock answers, and it knows only the demo's questions.
sluice ask --db shop.duckdb --chart revenue.html "How has monthly revenue changed?"

# A refusal exits with 1.
sluice query --db shop.duckdb "DROP TABLE orders" || [ $? = 1 ]
