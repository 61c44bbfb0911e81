#include "warehouse/files/csv.h"

#include "warehouse/files/layout.h"
#include "warehouse/files/survey.h"

static bool append_columns(GString *sql, const Survey *survey, GStrv names,
                           const FileOptions *options, GError **error)
{
    for (size_t i = 0; names[i]; i++) {
        /* A separator at the end of each line makes a column with no name and nothing in it. */
        if (!*names[i] && !survey->profiles[i].has_text)
            continue;
        g_autofree char *column = g_strdup_printf("file.c%zu", i);
        g_autofree char *numbered = g_strdup_printf("column%zu", i);
        if (!profile_append_sql(sql, &survey->profiles[i], column, options, error))
            return false;
        sql_append_quoted_name(g_string_append(sql, " AS "), *names[i] ? names[i] : numbered,
                               SQL_DUCKDB);
        g_string_append(sql, ", ");
    }
    return true;
}

static void append_all_cells(GString *sql, size_t width, const char *between)
{
    g_string_append(sql, "concat(");
    for (size_t i = 0; i < width; i++)
        g_string_append_printf(sql, "%sfile.c%zu", i ? between : "", i);
    g_string_append_c(sql, ')');
}

static void append_is_not(GString *sql, const CsvRow *row, size_t width)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < width; i++)
        g_string_append_len(g_string_append(cells, i ? "|" : ""), row->cells[i].start,
                            (gssize)piece_length(row->cells[i]));
    append_all_cells(g_string_append(sql, " AND "), width, ", '|', ");
    sql_append_string(g_string_append(sql, " <> "), cells->str, SQL_DUCKDB);
}

static void append_filter(GString *sql, const Survey *survey, size_t width)
{
    g_string_append(sql, " WHERE true");
    if (survey->has_filler_rows) {
        append_all_cells(g_string_append(sql, " AND " CLEANER "("), width, ", ");
        g_string_append_printf(sql, ", %d) IS NOT NULL", CLEAN_FILLER);
    }
    if (survey->repeats_header)
        append_is_not(sql, survey->header, width);
    if (survey->dropped)
        append_is_not(sql, survey->dropped, width);
}

bool csv_append_select(GString *sql, DuckSession *session, CsvSource source, FileOptions options,
                       GError **error)
{
    g_auto(GStrv) names = csv_find_layout(session, &source, error);
    g_auto(Survey) survey = {0};
    if (!names || !csv_survey(session, &source, names, options.total_row, &survey, error))
        return false;
    profiles_settle(survey.profiles, source.width, source.separator, &options);
    if (!append_columns(g_string_append(sql, "SELECT "), &survey, names, &options, error))
        return false;
    source.skips_header = survey.header;
    csv_append_reader(g_string_append(sql, "FROM "), &source);
    append_filter(g_string_append(sql, " AS file"), &survey, source.width);
    return true;
}
