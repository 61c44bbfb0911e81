/* Whether a backfill works on production, by its database, its tables or its command. */
#pragma once

#include "backfill/backfill.h"

bool backfill_is_on_production(const Backfill *backfill);
