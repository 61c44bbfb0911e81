#include "schedule/cron.h"

#include "base/error.h"
#include "base/text.h"
#include "schedule/wall_clock.h"

#include <string.h>
#include <time.h>

enum { FIELD_COUNT = 5, DAY_FIELD = 2, WEEKDAY_FIELD = 4, SUNDAY_AGAIN = 7 };

typedef struct {
    char title[16];
    unsigned first;
    unsigned last;
    char names[12][10]; /* from `first` on; the first three letters will do */
} Field;

static const Field fields[FIELD_COUNT] = {
    {"minute", 0, 59, {""}},
    {"hour", 0, 23, {""}},
    {"day of month", 1, 31, {""}},
    {"month",
     1,
     12,
     {"january", "february", "march", "april", "may", "june", "july", "august", "september",
      "october", "november", "december"}},
    {"day of week",
     0,
     SUNDAY_AGAIN,
     {"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}},
};

static const char shorthands[][2][12] = {
    {"@hourly", "0 * * * *"}, {"@daily", "0 0 * * *"},    {"@midnight", "0 0 * * *"},
    {"@weekly", "0 0 * * 0"}, {"@monthly", "0 0 1 * *"},  {"@quarterly", "0 0 1 */3 *"},
    {"@yearly", "0 0 1 1 *"}, {"@annually", "0 0 1 1 *"},
};

static bool parse_value(const char *text, const Field *field, guint64 *value)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(field->names) && field->names[i][0]; i++) {
        *value = field->first + i;
        if (strlen(text) >= 3 && g_ascii_strncasecmp(text, field->names[i], strlen(text)) == 0)
            return true;
    }
    return g_ascii_string_to_unsigned(text, 10, field->first, field->last, value, NULL);
}

static bool is_star(const char *text)
{
    return strcmp(text, "*") == 0 || strcmp(text, "?") == 0;
}

/* One of *, A, A-B, each with an optional /STEP. It cuts `item` up. */
static bool parse_item(char *item, const Field *field, guint64 *bits)
{
    char *span = strsep(&item, "/");
    guint64 step = 1;
    if (item && !g_ascii_string_to_unsigned(item, 10, 1, G_MAXUINT16, &step, NULL))
        return false;
    guint64 first = field->first;
    guint64 last = field->last;
    if (!is_star(span)) {
        if (!parse_value(strsep(&span, "-"), field, &first) ||
            (span && !parse_value(span, field, &last)))
            return false;
        if (!span && !item)
            last = first;
    }
    if (field->last == SUNDAY_AGAIN && last == 0 && first > 0)
        last = SUNDAY_AGAIN;
    for (guint64 value = first; value <= last; value += step)
        *bits |= 1ULL << value;
    return first <= last;
}

static bool parse_field(const char *text, const Field *field, guint64 *bits, GError **error)
{
    g_autofree char *copy = g_strdup(text);
    for (char *rest = copy; rest;) {
        if (!parse_item(strsep(&rest, ","), field, bits))
            return fail(error, ERROR_INPUT,
                        "the %s \"%s\" is not a list of *, values or rising ranges from %u to %u, "
                        "with optional steps",
                        field->title, text, field->first, field->last);
    }
    return true;
}

static bool can_fire(const Cron *cron)
{
    enum { LEAP_YEAR = 2000 };
    for (GDateMonth month = G_DATE_JANUARY; month <= G_DATE_DECEMBER; month++) {
        guint64 days = (2ULL << g_date_get_days_in_month(month, LEAP_YEAR)) - 1;
        if (cron->months >> month & 1 && (cron->either_day || cron->days & days))
            return true;
    }
    return false;
}

bool cron_parse(const char *text, Cron *cron, GError **error)
{
    g_autofree char *copy = g_strstrip(g_strdup(text));
    for (size_t i = 0; i < G_N_ELEMENTS(shorthands); i++) {
        if (g_ascii_strcasecmp(copy, shorthands[i][0]) == 0)
            return cron_parse(shorthands[i][1], cron, error);
    }
    char *words[FIELD_COUNT + 1];
    size_t count = 0;
    for (char *rest;
         count <= FIELD_COUNT && (words[count] = strtok_r(count ? NULL : copy, " \t", &rest));)
        count++;
    if (count != FIELD_COUNT)
        return fail(error, ERROR_INPUT,
                    "it needs five fields (minute, hour, day of month, month, day of week) or a "
                    "name such as @daily");
    *cron = (Cron){.either_day = !is_star(words[DAY_FIELD]) && !is_star(words[WEEKDAY_FIELD])};
    guint64 *bits[] = {&cron->minutes, &cron->hours, &cron->days, &cron->months, &cron->weekdays};
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        if (!parse_field(words[i], &fields[i], bits[i], error))
            return false;
    }
    cron->weekdays |= cron->weekdays >> SUNDAY_AGAIN;
    return can_fire(cron) || fail(error, ERROR_INPUT, "it never fires, as no such day exists");
}

/* `day` is the wall time of its midnight. */
static bool fires_on(const Cron *cron, gint64 day)
{
    struct tm date;
    gmtime_r(&(time_t){day}, &date);
    bool by_day = cron->days >> date.tm_mday & 1;
    bool by_weekday = cron->weekdays >> date.tm_wday & 1;
    return cron->months >> (date.tm_mon + 1) & 1 &&
           (cron->either_day ? by_day || by_weekday : by_day && by_weekday);
}

static bool fires_at(const Cron *cron, gint64 second_of_day)
{
    return cron->hours >> (second_of_day / SECONDS_PER_HOUR) & 1 &&
           cron->minutes >> (second_of_day % SECONDS_PER_HOUR / SECONDS_PER_MINUTE) & 1;
}

static void add_day(GArray *firings, const Cron *cron, GTimeZone *zone, gint64 day)
{
    Instants start = wall_instants(day, zone);
    bool is_plain =
        wall_instants(day + SECONDS_PER_DAY, zone).later - start.earlier == SECONDS_PER_DAY &&
        start.earlier == start.later && !wall_instants(day + SECONDS_PER_DAY - 1, zone).skipped;
    for (gint64 second = 0; second < SECONDS_PER_DAY; second += SECONDS_PER_MINUTE) {
        if (!fires_at(cron, second))
            continue;
        if (is_plain) {
            g_array_append_vals(firings, &(gint64){start.earlier + second}, 1);
            continue;
        }
        /* Vixie cron runs a skipped time at the moment when the clocks jump. */
        Instants both = wall_instants(day + second, zone);
        gint64 readings[] = {both.earlier, both.later, wall_first_instant(day + second, zone)};
        g_array_append_vals(firings, readings, G_N_ELEMENTS(readings));
    }
}

static int in_order(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

GArray *cron_firings(const Cron *cron, GTimeZone *zone, TimeRange range)
{
    GArray *firings = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (gint64 day = wall_floor(range.start, SECONDS_PER_DAY) - SECONDS_PER_DAY;
         day < range.end + SECONDS_PER_DAY; day += SECONDS_PER_DAY) {
        if (fires_on(cron, day))
            add_day(firings, cron, zone, day);
    }
    g_array_sort(firings, in_order);
    guint kept = 0;
    for (guint i = 0; i < firings->len; i++) {
        gint64 firing = g_array_index(firings, gint64, i);
        if (firing >= range.start && firing < range.end) {
            g_array_index(firings, gint64, kept++) = firing;
            range.start = firing + 1;
        }
    }
    return g_array_set_size(firings, kept);
}

gint64 cron_next(const Cron *cron, GTimeZone *zone, gint64 from)
{
    for (gint64 reach = SECONDS_PER_DAY;; from += reach, reach *= 2) {
        g_autoptr(GArray) firings = cron_firings(cron, zone, (TimeRange){from, from + reach});
        if (firings->len > 0)
            return g_array_index(firings, gint64, 0);
    }
}

gint64 cron_count(const Cron *cron, GTimeZone *zone, TimeRange range)
{
    /* By the second before each end, so that a skipped midnight belongs to the day it begins. */
    TimeRange wall = {wall_time_of(range.start - 1, zone) + 1,
                      wall_time_of(range.end - 1, zone) + 1};
    gint64 count = 0;
    for (gint64 day = wall_floor(wall.start, SECONDS_PER_DAY); day < wall.end;
         day += SECONDS_PER_DAY) {
        if (!fires_on(cron, day))
            continue;
        if (range_contains(wall, (TimeRange){day, day + SECONDS_PER_DAY})) {
            count += __builtin_popcountll(cron->hours) * __builtin_popcountll(cron->minutes);
            continue;
        }
        for (gint64 second = 0; second < SECONDS_PER_DAY; second += SECONDS_PER_MINUTE)
            count +=
                fires_at(cron, second) && wall.start <= day + second && day + second < wall.end;
    }
    return count;
}
