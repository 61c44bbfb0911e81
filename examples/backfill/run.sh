#!/bin/sh
# Has a backfill of the demo warehouse refused for each reason, and then passed. Run it in an empty
# folder: it leaves a warehouse, its copy and a sluice.yaml there.
set -eu
cp -n "$(dirname "$0")/sluice.yaml" .
sluice seed demo.duckdb

refused() {
    printf '\n# %s\n' "$1"
    shift
    if "$@"; then exit 1; else [ $? = 1 ]; fi
}

december() {
    sluice backfill --job daily_orders --from 2025-12-01 --to 2025-12-07 --now 2026-01-01T09:00 "$@"
}

refused "No way back" december
refused "A table is no backup of itself" december --rollback table:orders
refused "A query must return true" december --rollback "sql:SELECT count(*) = 0 FROM orders"
refused "A note needs a human" december --rollback "time travel is on"

cp demo.duckdb backup.duckdb
refused "It would still be running at 02:00" \
    december --rollback file:backup.duckdb --now 2026-01-01T23:00
refused "The whole year fits in no gap" december --rollback file:backup.duckdb --from 2025-01-01
refused "Tonight's run rewrites the last days" \
    december --rollback file:backup.duckdb --from 2025-12-25 --to 2025-12-31

set -- sluice backfill --job yearly_prices --from 2025-01-01 --to 2025-12-31 \
    --rollback file:backup.duckdb
refused "A second backfill, while the first holds the lock" "$@" -- "$@"

printf '\n# All is well\n'
december --rollback file:backup.duckdb
"$@" -- echo "loading the prices of 2025"
