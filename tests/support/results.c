#include "support/results.h"

#include <string.h>

ResultSet *result_from_text(const char *text)
{
    ResultSet *result = result_new("", (Caps){.max_rows = G_MAXSIZE, .max_bytes = G_MAXSIZE});
    g_auto(GStrv) rows = g_strsplit(text, "|", -1);
    g_auto(GStrv) names = g_strsplit(rows[0], ",", -1);
    for (char **name = names; *name; name++)
        result_add_column(result, *name, "ANY", COLUMN_OTHER);
    for (char **row = rows + 1; *row && result_begin_row(result); row++) {
        const char *cell = *row;
        for (size_t i = 0; i < result->column_count; i++) {
            size_t length = strcspn(cell, ",");
            if (length > 0)
                result_add_number(result, cell, length);
            else
                result_add_cell(result, CELL_NULL, "", 0);
            cell += length + (cell[length] == ',');
        }
    }
    return result;
}
