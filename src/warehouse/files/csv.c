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

static void append_is_not(GString *sql, const CsvRow *row, size_t width)
{
    g_autoptr(GString) cells = g_string_new(NULL);
    for (size_t i = 0; i < width; i++)
        g_string_append_len(g_string_append(cells, i ? "|" : ""), row->cells[i].start,
                            (gssize)piece_length(row->cells[i]));
    g_string_append(sql, " AND concat(file.c0");
    for (size_t i = 1; i < width; i++)
        g_string_append_printf(sql, ", '|', file.c%zu", i);
    sql_append_string(g_string_append(sql, ") <> "), cells->str, SQL_DUCKDB);
}

static void append_filter(GString *sql, const Survey *survey, size_t width)
{
    g_string_append(sql, " WHERE true");
    /* With one column, the reader now takes an empty line for a NULL. */
    if (survey->has_filler_rows || width == 1) {
        g_string_append(sql, " AND coalesce(");
        for (size_t i = 0; i < width; i++)
            g_string_append_printf(sql, CLEANER "(file.c%zu, %d), ", i, CLEAN_FILLER);
        g_string_append(sql, "NULL) IS NOT NULL");
    }
    if (survey->repeats_header)
        append_is_not(sql, survey->header, width);
    for (guint i = 0; i < survey->trailer->len; i++)
        append_is_not(sql, survey->trailer->pdata[i], width);
}

bool csv_append_select(GString *sql, DuckSession *session, Scratch *scratch, CsvSource source,
                       FileOptions options, size_t *rows, GError **error)
{
    g_auto(GStrv) names = csv_find_layout(session, &source, error);
    if (!names)
        return false;
    /* The reader's own skipping counts empty lines and quoted line breaks in its own way. */
    FileText table = {.start = csv_line_start(source.text, source.skipped_lines),
                      .end = source.text->end};
    source.text = &table;
    if (source.skipped_lines)
        source.path = scratch_save(scratch, &table, error);
    g_auto(Survey) survey = {0};
    if (!source.path || !csv_survey(session, &source, names, options.total_row, &survey, error))
        return false;
    *rows = survey.rows;
    /* A lone column shows no separator, but it is for commas that its cells get quotes. */
    bool is_quoted = source.width == 1 && memchr(table.start, '"', table.end - table.start);
    profiles_settle(survey.profiles, source.width, is_quoted ? ',' : source.separator, &options);
    if (!append_columns(g_string_append(sql, "SELECT "), &survey, names, &options, error))
        return false;
    source.skips_header = survey.header;
    csv_append_reader(g_string_append(sql, "FROM "), &source);
    append_filter(g_string_append(sql, " AS file"), &survey, source.width);
    return true;
}
