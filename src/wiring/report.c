#include "wiring/report.h"

#include "secrets/secrets.h"

static void note_free(void *note)
{
    g_free(((Note *)note)->message);
    g_free(note);
}

GPtrArray *report_new(void)
{
    return g_ptr_array_new_with_free_func(note_free);
}

void report_add(GPtrArray *report, NoteLevel level, const char *subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    Note note = {level, subject, secrets_mask(message)};
    g_ptr_array_add(report, g_memdup2(&note, sizeof note));
}

void report_error(GPtrArray *report, const char *subject, const GError *error)
{
    if (error)
        report_add(report, NOTE_PROBLEM, subject, "%s", error->message);
}

bool report_has_problem(const GPtrArray *report)
{
    for (guint i = 0; i < report->len; i++) {
        if (((const Note *)report->pdata[i])->level == NOTE_PROBLEM)
            return true;
    }
    return false;
}

const char *note_level_name(NoteLevel level)
{
    return level == NOTE_OK ? "ok" : level == NOTE_WARNING ? "warning" : "problem";
}
