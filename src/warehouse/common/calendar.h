/* Groups of days, months or years, which are few, though no planner can count them. */
#pragma once

#include "sql/statement.h"

/* The days of ten years. */
enum { CALENDAR_GROUPS = 3650 };

/* Whether the statement cuts dates down to months, years or the like. */
bool calls_calendar(const SqlStatement *statement);
