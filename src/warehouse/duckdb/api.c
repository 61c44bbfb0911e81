#include "warehouse/duckdb/api.h"

#include "base/dynlib.h"
#include "base/error.h"
#include "base/files.h"

#define DUCK_NAME(result, name, parameters) "duckdb_" #name "\0"

static bool load(const char *names, void *api, GError **error)
{
    const char *chosen = g_getenv("SLUICE_DUCKDB_LIBRARY");
    g_autofree char *path =
        chosen && *chosen ? g_strdup(chosen) : files_installed_path("lib/sluice/libduckdb.so");
    if (dynlib_load(path, names, api, error))
        return true;
    g_prefix_error(error, "DuckDB 1.5 or later is needed (SLUICE_DUCKDB_LIBRARY can name it): ");
    return false;
}

bool duck_api_load(DuckApi *api, GError **error)
{
    return load(DUCK_FUNCTIONS(DUCK_NAME), api, error);
}

bool duck_function_api_load(DuckFunctionApi *api, GError **error)
{
    return load(DUCK_FUNCTION_FUNCTIONS(DUCK_NAME), api, error);
}

bool duck_api_bind(DuckApi *api, void *library, GError **error)
{
    return dynlib_bind(library, DUCK_FUNCTIONS(DUCK_NAME), api, error);
}

DuckDatabase *duck_api_open(const DuckApi *api, const char *path, const char *const *settings,
                            GError **error)
{
    DuckConfig *config = NULL;
    api->create_config(&config);
    for (; *settings; settings += 2) {
        if (api->set_config(config, settings[0], settings[1]) != DUCK_SUCCESS) {
            api->destroy_config(&config);
            fail(error, ERROR_FAILED, "DuckDB does not take %s=%s", settings[0], settings[1]);
            return NULL;
        }
    }
    /* An absolute path, because DuckDB gives a meaning to prefixes such as md: and ~. */
    g_autofree char *folder = path && !g_path_is_absolute(path) ? g_get_current_dir() : NULL;
    g_autofree char *absolute = folder ? g_build_filename(folder, path, NULL) : g_strdup(path);
    DuckDatabase *database = NULL;
    char *message = NULL;
    if (api->open_ext(absolute, &database, config, &message) != DUCK_SUCCESS)
        fail(error, ERROR_FAILED, "cannot open %s: %s", path ? path : "DuckDB", message);
    api->free(message);
    api->destroy_config(&config);
    return database;
}

bool duck_api_run(const DuckApi *api, DuckConnection *connection, const char *sql, GError **error)
{
    DuckResult result;
    bool done = api->query(connection, sql, &result) == DUCK_SUCCESS ||
                fail(error, ERROR_FAILED, "%s", api->result_error(&result));
    api->destroy_result(&result);
    return done;
}
