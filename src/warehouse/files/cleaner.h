/* An SQL function by which a file's view converts cells with the code of cells.h. */
#pragma once

#include "warehouse/duckdb/session.h"

/* sluice_clean(text, cleaning) gives text that CAST takes, or NULL for a missing value. What does
 * not fit is left for CAST to report. */
#define CLEANER "sluice_clean"

typedef enum {
    CLEAN_NOTHING,
    CLEAN_TEXT,    /* trimmed; NULL only if empty, for NA is also Namibia */
    CLEAN_MISSING, /* trimmed */
    CLEAN_FILLER,  /* NULL if cell_is_filler */
    CLEAN_POINT_NUMBER,
    CLEAN_COMMA_NUMBER,
    CLEAN_DAY_FIRST,
    CLEAN_MONTH_FIRST,
} Cleaning;

bool cleaner_register(DuckSession *session, GError **error);
