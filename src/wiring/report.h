/* What init did, or what doctor found: a list of short notes. */
#pragma once

#include "base/json.h"

#include <stdbool.h>

typedef enum { NOTE_OK, NOTE_WARNING, NOTE_PROBLEM } NoteLevel;

typedef struct {
    NoteLevel level;
    const char *subject; /* static: "Claude Code", "commit hook" */
    char *message;
} Note;

/* An array that owns its Notes. The caller unrefs it. */
GPtrArray *report_new(void);

void report_add(GPtrArray *report, NoteLevel level, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Adds `error`, if it is set, as a problem. */
void report_error(GPtrArray *report, const char *subject, const GError *error);

bool report_has_problem(const GPtrArray *report);

/* "ok", "warning" or "problem". */
const char *note_level_name(NoteLevel level);
