/* Between instants and what a zone's clocks show. A wall time counts seconds as if it were UTC. */
#pragma once

#include "schedule/dates.h"

gint64 wall_time_of(gint64 instant, GTimeZone *zone);

/* The instants that a wall time can mean. They differ where clocks skip or repeat it. */
typedef struct {
    gint64 earlier;
    gint64 later;
    bool skipped;
} Instants;

Instants wall_instants(gint64 wall, GTimeZone *zone);

/* The first instant at which clocks show `wall` or later. */
gint64 wall_first_instant(gint64 wall, GTimeZone *zone);

/* `value` rounded down to a multiple of `step`, also before 1970. */
static inline gint64 wall_floor(gint64 value, gint64 step)
{
    return value - (value % step + step) % step;
}

/* With strftime's conversions. The caller frees it. */
char *wall_format(gint64 wall, const char *format);
