/* When a job runs and what it rewrites, and whether a backfill would get in its way. */
#pragma once

#include "policy/policy.h"
#include "policy/verdict.h"
#include "schedule/cron.h"

#define RULE_CLOCK_OVERLAP "clock_overlap"
#define RULE_DATA_OVERLAP "data_overlap"

/* Declare one with g_auto(Timetable). */
typedef struct {
    Cron cron;
    GTimeZone *zone;
    gint64 duration; /* of a run, in seconds */
    gint64 rewrites;
} Timetable;

bool timetable_init(Timetable *timetable, const Job *job, GError **error);
void timetable_clear(Timetable *timetable);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timetable, timetable_clear)

/* A backfill in time: the data that it rewrites, and when it would run. */
typedef struct {
    TimeRange data;
    TimeRange clock;
} BackfillTimes;

/* `duration` is in seconds; 0 means the job's, times the runs that `data` spans. */
BackfillTimes timetable_plan(const Timetable *timetable, TimeRange data, gint64 now,
                             double duration);

/* A refusal sets its last argument if there is such a time. The caller frees the text. */
Verdict timetable_check_clock(const Timetable *timetable, BackfillTimes times,
                              char **next_safe_start);
Verdict timetable_check_data(const Timetable *timetable, BackfillTimes times,
                             char **latest_safe_to);
