#include "schedule/timetable.h"

#include "base/error.h"
#include "base/units.h"
#include "schedule/wall_clock.h"

#include <math.h>

enum {
    LONGEST_RUN_DAYS = 366,
    LOOK_AHEAD_DAYS = 62, /* takes in a whole gap of any monthly schedule */
    CENTURY_DAYS = 36525, /* a longer duration acts the same, and could overflow */
};

static gint64 whole_seconds(double seconds)
{
    return (gint64)ceil(MIN(seconds, (double)CENTURY_DAYS * SECONDS_PER_DAY));
}

bool timetable_init(Timetable *timetable, const Job *job, GError **error)
{
    timetable->duration = whole_seconds(job->duration);
    timetable->rewrites = whole_seconds(job->rewrites);
    if (!job->schedule || job->duration <= 0 || job->duration > LONGEST_RUN_DAYS * SECONDS_PER_DAY)
        fail(error, ERROR_INPUT, "it needs a schedule, and a duration from 1s to %dd",
             LONGEST_RUN_DAYS);
    else if (!cron_parse(job->schedule, &timetable->cron, error))
        g_prefix_error(error, "bad cron schedule \"%s\": ", job->schedule);
    else if ((timetable->zone = dates_zone(job->timezone, error)))
        return true;
    g_prefix_error(error, "%s:%zu: job %s: ", job->path, job->line, job->name);
    return false;
}

void timetable_clear(Timetable *timetable)
{
    g_clear_pointer(&timetable->zone, g_time_zone_unref);
}

static gint64 runs_spanned(const Timetable *timetable, TimeRange data)
{
    return MAX(cron_count(&timetable->cron, timetable->zone, data), 1);
}

BackfillTimes timetable_plan(const Timetable *timetable, TimeRange data, gint64 now,
                             double duration)
{
    if (duration == 0)
        duration = (double)timetable->duration * (double)runs_spanned(timetable, data);
    return (BackfillTimes){data, {now, now + whole_seconds(duration)}};
}

static gint64 next_run(const Timetable *timetable, gint64 from)
{
    return cron_next(&timetable->cron, timetable->zone, from);
}

/* The earliest run that is not over at `now`. */
static gint64 first_unfinished_run(const Timetable *timetable, gint64 now)
{
    return next_run(timetable, now - timetable->duration + 1);
}

static gint64 length_of(TimeRange range)
{
    return range.end - range.start;
}

/* The first gap between runs that is as long as `clock`, or else the longest. */
static TimeRange best_gap(const Timetable *timetable, TimeRange clock)
{
    gint64 first = first_unfinished_run(timetable, clock.start);
    gint64 last = next_run(timetable, MAX(first, clock.start) + LOOK_AHEAD_DAYS * SECONDS_PER_DAY);
    g_autoptr(GArray) runs =
        cron_firings(&timetable->cron, timetable->zone, (TimeRange){first, last + 1});
    TimeRange best = {0};
    gint64 free_from = clock.start;
    for (guint i = 0; i < runs->len && length_of(best) < length_of(clock); i++) {
        TimeRange gap = {free_from, g_array_index(runs, gint64, i)};
        if (length_of(gap) > length_of(best))
            best = gap;
        free_from = gap.end + timetable->duration;
    }
    return best;
}

/* The end of the longest opening part of `data` that spans at most `runs`: a midnight if it can. */
static gint64 end_of_part(const Timetable *timetable, TimeRange data, gint64 runs)
{
    TimeRange search = data;
    while (length_of(search) > 1) {
        gint64 middle = search.start + length_of(search) / 2;
        if (runs_spanned(timetable, (TimeRange){data.start, middle}) <= runs)
            search.start = middle;
        else
            search.end = middle;
    }
    gint64 midnight = dates_period(search.start, PERIOD_DAY, timetable->zone).start;
    return midnight > data.start ? midnight : search.start;
}

static char *how_to_split(const Timetable *timetable, BackfillTimes times, TimeRange gap)
{
    if (length_of(gap) == 0)
        return g_strdup("the runs leave no gap at all, so the schedule must be paused first");
    gint64 runs = runs_spanned(timetable, times.data);
    gint64 fitting =
        (gint64)((double)runs * (double)length_of(gap) / (double)length_of(times.clock));
    g_autofree char *longest = units_format_seconds((double)length_of(gap));
    g_autofree char *start = dates_format(gap.start, timetable->zone);
    if (fitting == 0)
        return g_strdup_printf("no gap is long enough: the longest gap is %s, from %s; split the "
                               "range into parts that each take no longer, and give --duration",
                               longest, start);
    g_autofree char *from = dates_format_from(times.data.start, timetable->zone);
    g_autofree char *to =
        dates_format_to(end_of_part(timetable, times.data, fitting), timetable->zone);
    return g_strdup_printf("no gap is long enough: the longest gap is %s, from %s; split the range "
                           "into parts of at most %" G_GINT64_FORMAT
                           " runs, beginning with --from %s --to %s",
                           longest, start, fitting, from, to);
}

Verdict timetable_check_clock(const Timetable *timetable, BackfillTimes times,
                              char **next_safe_start)
{
    gint64 run = first_unfinished_run(timetable, times.clock.start);
    if (run >= times.clock.end)
        return verdict_pass();
    TimeRange gap = best_gap(timetable, times.clock);
    g_autofree char *advice = NULL;
    if (length_of(gap) >= length_of(times.clock)) {
        *next_safe_start = dates_format(gap.start, timetable->zone);
        advice = g_strconcat("the next safe start is ", *next_safe_start, NULL);
    } else {
        advice = how_to_split(timetable, times, gap);
    }
    g_autofree char *duration = units_format_seconds((double)length_of(times.clock));
    g_autofree char *when = dates_format(run, timetable->zone);
    return verdict_deny(RULE_CLOCK_OVERLAP, (Span){0},
                        "a backfill of %s would overlap the scheduled run at %s; %s", duration,
                        when, advice);
}

static gint64 rewritten_from(const Timetable *timetable, gint64 run)
{
    gint64 wall = wall_time_of(run, timetable->zone) - timetable->rewrites;
    return wall_first_instant(wall_floor(wall, SECONDS_PER_DAY), timetable->zone);
}

Verdict timetable_check_data(const Timetable *timetable, BackfillTimes times, char **latest_safe_to)
{
    gint64 now = times.clock.start;
    TimeRange unfinished = {first_unfinished_run(timetable, now), next_run(timetable, now + 1) + 1};
    g_autoptr(GArray) runs = cron_firings(&timetable->cron, timetable->zone, unfinished);
    for (guint i = 0; i < runs->len; i++) {
        gint64 run = g_array_index(runs, gint64, i);
        TimeRange rewritten = {rewritten_from(timetable, run), run};
        if (!range_meets(times.data, rewritten))
            continue;
        g_autofree char *when = dates_format(run, timetable->zone);
        g_autofree char *from = dates_format_from(rewritten.start, timetable->zone);
        *latest_safe_to = dates_format_to(rewritten.start, timetable->zone);
        return verdict_deny(RULE_DATA_OVERLAP, (Span){0},
                            "the range overlaps what the %s (%s) rewrites, from %s on; the latest "
                            "safe --to is %s",
                            run <= now ? "run in progress" : "next run", when, from,
                            *latest_safe_to);
    }
    return verdict_pass();
}
