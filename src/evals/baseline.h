/* An earlier run, read from its JSON report, to tell what a change fixed and what it broke. */
#pragma once

#include "evals/run.h"

typedef enum { EARLIER_UNKNOWN, EARLIER_CORRECT, EARLIER_MISSED } Earlier;
typedef enum { CHANGE_NONE, CHANGE_FIXED, CHANGE_BROKE } Change;

/* How each case of `suite` fared then. Cases are matched by database and question, so they may have
 * moved. The caller frees the array. */
Earlier *baseline_read(const char *path, const Suite *suite, GError **error);

Change baseline_change(Earlier earlier, const Grade *grade);
