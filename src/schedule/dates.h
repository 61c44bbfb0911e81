/* Dates and ranges of time, read and shown in a job's time zone. An instant is in Unix seconds. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { SECONDS_PER_MINUTE = 60, SECONDS_PER_HOUR = 3600, SECONDS_PER_DAY = 86400 };

/* From `start` up to, but without, `end`. */
typedef struct {
    gint64 start;
    gint64 end;
} TimeRange;

typedef struct {
    gint64 instant; /* for a date, the start of that day */
    bool is_date;   /* it was given with no time of day */
} Moment;

typedef enum { PERIOD_HOUR, PERIOD_DAY, PERIOD_MONTH, PERIOD_YEAR } Period;

/* The IANA zone of that name; NULL names UTC. The caller unrefs it. */
GTimeZone *dates_zone(const char *name, GError **error);

/* Reads 2026-03-01, or 2026-03-01T02:00 with optional seconds and offset (else it is in `zone`). */
bool dates_parse(const char *text, GTimeZone *zone, Moment *moment, GError **error);

/* The range of --from and --to: a `to` date is inclusive, a timestamp exclusive. Never empty. */
bool dates_parse_range(const char *from, const char *to, GTimeZone *zone, TimeRange *range,
                       GError **error);

/* The local hour, day, month or year that holds `instant`. */
TimeRange dates_period(gint64 instant, Period period, GTimeZone *zone);

/* "2026-03-01T02:00:00+01:00". The caller frees it, and the results of the next two. */
char *dates_format(gint64 instant, GTimeZone *zone);

/* What to give --from, or --to, for a range with this start or end: a date where one will do. */
char *dates_format_from(gint64 start, GTimeZone *zone);
char *dates_format_to(gint64 end, GTimeZone *zone);

static inline bool range_meets(TimeRange a, TimeRange b)
{
    return MAX(a.start, b.start) < MIN(a.end, b.end);
}

static inline bool range_contains(TimeRange outer, TimeRange inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}
