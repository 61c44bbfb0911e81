/* Cron expressions, and the instants at which they fire. */
#pragma once

#include "schedule/dates.h"

/* A bit for each value of a field. */
typedef struct {
    guint64 minutes;
    guint64 hours;
    guint64 days;
    guint64 months;
    guint64 weekdays; /* Sunday is 0 */
    bool either_day;  /* both day fields are restricted, so a day that matches one will do */
} Cron;

/* Five fields or a name such as @daily. One that can never fire is an error. */
bool cron_parse(const char *text, Cron *cron, GError **error);

/* The gint64 instants in `range` at which a run may start, in order. The caller frees the array.
 * Schedulers differ over a time that daylight saving skips or repeats, so each reading is there. */
GArray *cron_firings(const Cron *cron, GTimeZone *zone, TimeRange range);

/* The first of those at or after `from`. */
gint64 cron_next(const Cron *cron, GTimeZone *zone, gint64 from);

/* How many times of day in `range` match, each counted once. */
gint64 cron_count(const Cron *cron, GTimeZone *zone, TimeRange range);
