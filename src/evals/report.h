/* A run as text for people, as JSON, and as JUnit XML. Each function appends to `out`. */
#pragma once

#include "evals/baseline.h"
#include "evals/score.h"

/* Of the JSON, which users keep as baselines. */
enum { REPORT_VERSION = 1 };

typedef struct {
    const Run *run;
    const Score *score;
    const Earlier *baseline; /* or NULL */
} Report;

void report_append_text(GString *out, const Report *report);
void report_append_json(GString *out, const Report *report);
void report_append_junit(GString *out, const Report *report);

/* The lines that explain a miss: both queries, the reason and the differing rows. They are safe to
 * print, and have secrets masked. */
void report_append_miss(GString *out, const Case *item, const Grade *grade);

/* What the figures must not be taken for, or NULL. */
const char *report_caveat(const Run *run);
