#include "schedule/wall_clock.h"

#include <time.h>

static gint64 offset_at(gint64 instant, GTimeZone *zone)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant));
}

gint64 wall_time_of(gint64 instant, GTimeZone *zone)
{
    return instant + offset_at(instant, zone);
}

Instants wall_instants(gint64 wall, GTimeZone *zone)
{
    /* No zone is a day from UTC, or changes its offset twice in two days. */
    gint64 by_old_offset = wall - offset_at(wall - SECONDS_PER_DAY, zone);
    gint64 by_new_offset = wall - offset_at(wall + SECONDS_PER_DAY, zone);
    bool old_fits = wall_time_of(by_old_offset, zone) == wall;
    bool new_fits = wall_time_of(by_new_offset, zone) == wall;
    if (old_fits != new_fits)
        by_old_offset = by_new_offset = old_fits ? by_old_offset : by_new_offset;
    return (Instants){MIN(by_old_offset, by_new_offset), MAX(by_old_offset, by_new_offset),
                      .skipped = !old_fits && !new_fits};
}

gint64 wall_first_instant(gint64 wall, GTimeZone *zone)
{
    Instants between = wall_instants(wall, zone);
    while (between.skipped && between.earlier < between.later) {
        gint64 middle = between.earlier + (between.later - between.earlier) / 2;
        if (wall_time_of(middle, zone) < wall)
            between.earlier = middle + 1;
        else
            between.later = middle;
    }
    return between.earlier;
}

char *wall_format(gint64 wall, const char *format)
{
    struct tm fields;
    char text[64];
    return g_strndup(text, strftime(text, sizeof text, format, gmtime_r(&(time_t){wall}, &fields)));
}
