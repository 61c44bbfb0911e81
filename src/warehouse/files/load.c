#include "warehouse/files/load.h"

#include "base/error.h"
#include "warehouse/files/csv.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A smaller CSV file is held in memory, where later queries are fast and the planner knows its
 * values. A larger one is read again by each query, in flat memory. */
enum { LARGEST_HELD_BYTES = 16 << 20 };

void scratch_init(Scratch *scratch)
{
    char *parent = realpath(g_get_tmp_dir(), NULL);
    g_autofree char *unique = g_uuid_string_random();
    scratch->path = g_strdup_printf("%s/sluice-%s", parent ? parent : g_get_tmp_dir(), unique);
    free(parent);
}

void scratch_clear(Scratch *scratch)
{
    if (scratch->entries) {
        for (guint i = 0; i < scratch->entries->len; i++)
            g_unlink(scratch->entries->pdata[i]);
        g_rmdir(scratch->path);
        g_ptr_array_unref(scratch->entries);
    }
    g_free(scratch->path);
}

static const char *scratch_add(Scratch *scratch, GError **error)
{
    if (!scratch->entries && g_mkdir(scratch->path, 0700) != 0) {
        fail_errno(error, "cannot create %s", scratch->path);
        return NULL;
    }
    if (!scratch->entries)
        scratch->entries = g_ptr_array_new_with_free_func(g_free);
    char *path = g_strdup_printf("%s/%u", scratch->path, scratch->entries->len);
    g_ptr_array_add(scratch->entries, path);
    return path;
}

/* DuckDB takes a path with brackets or stars for a pattern, so it gets a link to such a file. */
static const char *path_to_read(const DataFile *file, Scratch *scratch, GError **error)
{
    if (!strpbrk(file->real_path, "*?[\\") && g_utf8_validate(file->real_path, -1, NULL))
        return file->real_path;
    const char *link = scratch_add(scratch, error);
    if (link && symlink(file->real_path, link) != 0) {
        fail_errno(error, "cannot create %s", link);
        return NULL;
    }
    return link;
}

static const char *save_copy(const FileText *text, Scratch *scratch, GError **error)
{
    const char *copy = scratch_add(scratch, error);
    g_autoptr(GError) cause = NULL;
    if (copy && !g_file_set_contents_full(copy, text->start, text->end - text->start,
                                          G_FILE_SET_CONTENTS_NONE, 0600, &cause)) {
        fail(error, ERROR_FAILED, "%s", cause->message);
        return NULL;
    }
    return copy;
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
    if (cell_is_filler((Piece){text.start, text.end}))
        return fail(error, ERROR_INPUT, "it is empty");
    bool is_json = file->format == FORMAT_JSON;
    const char *path = text.converted || (is_json && text.has_mark)
                           ? save_copy(&text, scratch, error)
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
    append_head(sql, text.end - text.start <= LARGEST_HELD_BYTES ? "TABLE" : "VIEW", file);
    CsvSource source = {path, &text, .separator = file->format == FORMAT_TSV ? '\t' : ','};
    return csv_append_select(sql, session, source, *options, error);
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
