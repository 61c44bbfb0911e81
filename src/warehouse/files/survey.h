/* One pass over a whole CSV file, so that no late row can surprise a column's type. */
#pragma once

#include "warehouse/files/profile.h"
#include "warehouse/files/rows.h"

/* Declare one with g_auto(Survey), zeroed. */
typedef struct {
    Profile *profiles; /* one per column */
    size_t rows;
    CsvRow *header; /* or NULL */
    bool repeats_header;
    bool has_filler_rows;
    GPtrArray *trailer; /* CsvRow: the totals and footnotes at the end, to be left out */
} Survey;

/* Moves `source` on to a more forgiving style where it must. `names` is from csv_find_layout. */
bool csv_survey(DuckSession *session, CsvSource *source, GStrv names, TotalRow total_row,
                Survey *survey, GError **error);

void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)
