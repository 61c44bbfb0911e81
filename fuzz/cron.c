/* Reads the input as a cron expression and as a date, and checks that the answers fit together. */
#include "schedule/cron.h"
#include "target.h"

static void check_cron(const char *text, GTimeZone *zone)
{
    const gint64 before_clocks_change = 1774740000;
    Cron cron;
    if (!cron_parse(text, &cron, NULL))
        return;
    gint64 next = cron_next(&cron, zone, before_clocks_change);
    g_autoptr(GArray) firings =
        cron_firings(&cron, zone, (TimeRange){before_clocks_change, next + 1});
    g_assert(firings->len == 1 && g_array_index(firings, gint64, 0) == next);
    g_assert(cron_count(&cron, zone, dates_period(next, PERIOD_DAY, zone)) > 0);
}

static void check_date(const char *text, GTimeZone *zone)
{
    Moment moment;
    if (dates_parse(text, zone, &moment, NULL))
        g_assert(range_contains(dates_period(moment.instant, PERIOD_DAY, zone),
                                (TimeRange){moment.instant, moment.instant + 1}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static GTimeZone *zone;
    if (!zone)
        zone = dates_zone("Europe/Berlin", NULL);
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    check_cron(text, zone);
    check_date(text, zone);
    return 0;
}
