/* Verifies the ways back that a backfill names. */
#pragma once

#include "backfill/backfill.h"

/* Appends to the backfill's checks. A rollback that needs a human gets DECISION_APPROVE. */
bool rollback_check(Backfill *backfill, GError **error);

/* For each of the job's tables, a check that one of the NULL-ended `backups` can restore it. */
bool rollback_check_tables(Backfill *backfill, const char *const *backups, GError **error);

/* Takes over `verdict` and `evidence`. */
void rollback_add(Backfill *backfill, Verdict verdict, char *evidence);

/* Opens the request's database under `guard`. The caller closes it. */
Warehouse *rollback_open(const Backfill *backfill, const GuardPolicy *guard, GError **error);
