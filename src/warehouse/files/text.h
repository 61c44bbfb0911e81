/* A data file as UTF-8 with one kind of line end, which is all that DuckDB reads reliably. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Declare one with g_auto(FileText), zeroed. */
typedef struct {
    GBytes *bytes;
    const char *start; /* after any byte-order mark */
    const char *end;
    bool has_mark;
    bool converted; /* the text differs from the file, so DuckDB needs a copy of it */
} FileText;

/* A byte-order mark overrides `encoding`; with neither, the file must be UTF-8. */
bool file_text_read(FileText *text, const char *path, const char *encoding, GError **error);

void file_text_clear(FileText *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileText, file_text_clear)
