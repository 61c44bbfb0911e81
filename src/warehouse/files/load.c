#include "warehouse/files/load.h"

#include "base/error.h"
#include "warehouse/files/csv.h"

/* A smaller CSV file is held in memory, where later queries are fast and the planner knows its
 * values. A larger one is read again by each query, in flat memory. */
enum { LARGEST_HELD_BYTES = 16 << 20 };

/* DuckDB takes a path with brackets or stars for a pattern, so it gets a link to such a file. */
static const char *path_to_read(const DataFile *file, Scratch *scratch, GError **error)
{
    if (!strpbrk(file->real_path, "*?[\\") && g_utf8_validate(file->real_path, -1, NULL))
        return file->real_path;
    return scratch_link(scratch, file->real_path, error);
}

static void append_head(GString *sql, const char *kind, const DataFile *file)
{
    g_string_append_printf(sql, "CREATE %s ", kind);
    sql_append_quoted_name(sql, file->table, SQL_DUCKDB);
    g_string_append(sql, " AS ");
}

static bool append_parquet(GString *sql, const DataFile *file, Scratch *scratch, GError **error)
{
    const char *path = path_to_read(file, scratch, error);
    if (!path)
        return false;
    append_head(sql, "VIEW", file);
    sql_append_string(g_string_append(sql, "FROM read_parquet("), path, SQL_DUCKDB);
    g_string_append(sql, ", hive_partitioning = false)");
    return true;
}

static bool append_text_file(GString *sql, const DataFile *file, DuckSession *session,
                             Scratch *scratch, const FileOptions *options, GError **error)
{
    g_auto(FileText) text = {0};
    if (!file_text_read(&text, file->real_path, options->encoding, error))
        return false;
    if (!piece_length(piece_trimmed((Piece){text.start, text.end})))
        return fail(error, ERROR_INPUT, "it is empty");
    bool is_json = file->format == FORMAT_JSON;
    const char *path = text.converted || (is_json && text.has_mark)
                           ? scratch_save(scratch, &text, error)
                           : path_to_read(file, scratch, error);
    if (!path)
        return false;
    if (is_json) {
        /* Every record is looked at, and no date is guessed but ISO's. A view would do so anew each
         * time that it is bound. */
        append_head(sql, "TABLE", file);
        sql_append_string(g_string_append(sql, "FROM read_json("), path, SQL_DUCKDB);
        g_string_append(sql, ", sample_size = -1, dateformat = 'iso', timestampformat = 'iso', "
                             "map_inference_threshold = -1, hive_partitioning = false)");
        return true;
    }
    bool is_held = text.end - text.start <= LARGEST_HELD_BYTES;
    append_head(sql, is_held ? "TABLE" : "VIEW", file);
    CsvSource source = {path, &text, .separator = file->format == FORMAT_TSV ? '\t' : ','};
    size_t rows = 0;
    if (!csv_append_select(sql, session, scratch, source, *options, &rows, error))
        return false;
    if (!is_held)
        g_hash_table_insert(session->counted_rows, g_strdup(file->table), GSIZE_TO_POINTER(rows));
    return true;
}

/* The reader's advice is about options that only we can set. */
static void blame_file(GError *failure, const DataFile *file, GError **error)
{
    if (!g_error_matches(failure, SLUICE_ERROR, ERROR_QUERY) &&
        !g_error_matches(failure, SLUICE_ERROR, ERROR_INPUT)) {
        g_propagate_prefixed_error(error, failure, "%s: ", file->path);
        return;
    }
    for (const char *const *advice =
             WORDS("Possible fix", "Possible Solution", "\nLINE 1:", "\n\n");
         *advice; advice++) {
        char *start = strstr(failure->message, *advice);
        if (start)
            *start = '\0';
    }
    fail(error, ERROR_INPUT, "%s: %s", file->path, g_strchomp(failure->message));
    g_error_free(failure);
}

bool data_file_load(DataFile *file, DuckSession *session, Scratch *scratch,
                    const FileOptions *options, GError **error)
{
    if (file->rival)
        return fail(
            error, ERROR_INPUT,
            "%s and %s would both be the table %s; rename one, or name the files one by one",
            file->path, file->rival, file->table);
    g_autoptr(GString) sql = g_string_new(NULL);
    GError *failure = NULL;
    bool is_ready = file->format == FORMAT_PARQUET
                        ? append_parquet(sql, file, scratch, &failure)
                        : append_text_file(sql, file, session, scratch, options, &failure);
    file->loaded = is_ready && duck_session_run(session, sql->str, &failure);
    if (!file->loaded)
        blame_file(failure, file, error);
    return file->loaded;
}
