#include "demo/seed.h"

#include "base/error.h"
#include "base/files.h"
#include "demo/shop.h"

extern const char demo_schema_sql[];

enum {
    /* Two thousand million rows, whose ids still fit an INTEGER. */
    MAX_SCALE = 100000,
    /* DuckDB indexes each declared key, and holds the index in memory while it writes. Above this
     * scale the comments alone name the keys, and memory stays flat. */
    MAX_SCALE_WITH_KEYS = 50,
};

static char *schema_for(SeedOptions options)
{
    g_autoptr(GRegex) key = g_regex_new("\\{(.*?)\\}", 0, 0, NULL);
    return g_regex_replace(key, demo_schema_sql, -1, 0,
                           options.scale <= MAX_SCALE_WITH_KEYS ? "\\1" : "", 0, NULL);
}

bool seed_write(const char *path, SeedOptions options, const Cancel *cancel, GError **error)
{
    if (options.scale < 1 || options.scale > MAX_SCALE)
        return fail(error, ERROR_INPUT, "the scale must be from 1 to %d", MAX_SCALE);
    g_autofree char *schema = schema_for(options);
    g_autoptr(DuckWriter) writer = duck_writer_new(path, error);
    return writer && duck_writer_run(writer, schema, error) &&
           shop_fill(writer, options, cancel, error) && duck_writer_finish(writer, error);
}

char *seed_cached_path(GError **error)
{
    g_autofree char *folder =
        g_strdup_printf("%s/sluice/demo-%d", g_get_user_cache_dir(), SHOP_VERSION);
    g_autofree char *path = g_build_filename(folder, "demo.duckdb", NULL);
    g_autoptr(GError) failure = NULL;
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && files_make_private_folder(folder, &failure))
        seed_write(path, SEED_DEFAULTS, NULL, &failure);
    /* Losing a race to another process is no failure: its file holds the same rows. */
    if (failure && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return g_steal_pointer(&path);
}
