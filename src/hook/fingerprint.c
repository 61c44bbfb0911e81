#include "hook/fingerprint.h"

#include "base/error.h"
#include "base/files.h"

#include <sys/stat.h>

/* A larger file is data rather than code, and counts by its size and time. */
enum { MAX_HASHED_BYTES = 16 << 20 };

/* A model rewords these when it retries, and a host adds some of its own. */
#define PROSE_FIELDS                                                                               \
    "description explanation justification reason instruction intent timeout timeout_ms "          \
    "initial_wait yield_time_ms max_output_tokens run_in_background is_background"

static void add(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)(text ? text : ""), text ? (gssize)strlen(text) + 1 : 1);
}

static void add_input(GChecksum *sum, const Judge *judge)
{
    g_autoptr(json_t) input = json_copy((json_t *)judge->call->input);
    for (const char **key = arena_split(judge->arena, PROSE_FIELDS, " ");
         judge->skips_prose && *key; key++)
        json_object_del(input, *key);
    g_autofree char *text = json_dumps(input, JSON_SORT_KEYS | JSON_COMPACT | JSON_ENCODE_ANY);
    add(sum, text);
}

static void add_file(GChecksum *sum, const char *path)
{
    struct stat status;
    add(sum, path);
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autoptr(GString) content =
        status.st_size <= MAX_HASHED_BYTES ? files_read(path, MAX_HASHED_BYTES, NULL) : NULL;
    g_autofree char *size = g_strdup_printf("%jd %jd", (intmax_t)status.st_size,
                                            content ? 0 : (intmax_t)status.st_mtime);
    add(sum, size);
    if (content)
        g_checksum_update(sum, (const guchar *)content->str, (gssize)content->len);
}

static const char *repository_of(Arena *arena, const char *folder)
{
    char *at = arena_keep(arena, g_strdup(folder));
    for (char *slash = at + strlen(at); slash; slash = strrchr(at, '/')) {
        *slash = '\0';
        if (g_file_test(arena_concat(arena, at, "/.git"), G_FILE_TEST_EXISTS))
            return *at ? at : "/";
    }
    return NULL;
}

/* The path in a line of `git status --porcelain=v2`, or NULL. */
static const char *changed_path(Arena *arena, const char *line)
{
    int fields = *line == '?' ? 1 : *line == '1' ? 8 : *line == 'u' ? 10 : 0;
    for (int i = 0; i < fields && line; i++)
        line = strchr(line + 1, ' ');
    if (fields == 0 || !line)
        return NULL;
    if (line[1] != '"')
        return line + 1;
    return arena_keep(arena, g_strcompress(arena_copy(arena, line + 2, strlen(line + 2) - 1)));
}

static bool add_repository(GChecksum *sum, Arena *arena, const char *root, GError **error)
{
    const char *argv[] = {
        "git",          "--no-optional-locks",   "-c",       "core.fsmonitor=false",
        "status",       "--porcelain=v2",        "--branch", "--no-ahead-behind",
        "--no-renames", "--untracked-files=all", NULL};
    g_autofree char *output = NULL;
    g_autofree char *complaint = NULL;
    int status = 0;
    if (!g_spawn_sync(root, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                      &complaint, &status, error))
        return false;
    if (status != 0)
        return fail(error, ERROR_FAILED, "git status failed: %s", g_strchomp(complaint));
    /* Filing the request must not change what it is bound to. */
    g_autofree char *state = files_state_path(NULL);
    for (const char **line = arena_split(arena, output, "\n"); *line; line++) {
        const char *path = changed_path(arena, *line);
        g_autofree char *absolute = path ? g_build_filename(root, path, NULL) : NULL;
        if (absolute && !g_str_has_prefix(absolute, state))
            add_file(sum, absolute);
        else if (g_str_has_prefix(*line, "# branch.oid"))
            add(sum, *line);
    }
    return true;
}

void fingerprint_cover_project(Judge *judge, const char *folder)
{
    if (!judge->projects)
        judge->projects = g_ptr_array_new();
    const char *root = repository_of(judge->arena, folder);
    if (root && !g_ptr_array_find_with_equal_func(judge->projects, root, g_str_equal, NULL))
        g_ptr_array_add(judge->projects, (char *)root);
}

/* An embedded database is the target, and others may write it while a human decides. */
static void add_inputs(GChecksum *sum, const GPtrArray *paths)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < paths->len; i++) {
        char *path = paths->pdata[i];
        if (!word_in(strrchr(path, '.'), ".db .sqlite .sqlite3 .duckdb .ddb") &&
            g_hash_table_add(seen, path))
            add_file(sum, path);
    }
}

char *fingerprint_of(Judge *judge, GError **error)
{
    GChecksum *sum = judge_checksum(judge);
    add(sum, judge->suspended->str);
    add(sum, judge->call->name);
    add(sum, judge->call->mcp_server);
    add(sum, judge->call->mcp_launch);
    add(sum, judge->folder);
    add_input(sum, judge);
    shell_hash_files(judge->shell, sum);
    add_inputs(sum, shell_inputs(judge->shell));
    for (size_t i = 0; judge->projects && i < judge->projects->len; i++) {
        if (!add_repository(sum, judge->arena, judge->projects->pdata[i], error))
            return NULL;
    }
    return g_strdup(g_checksum_get_string(sum));
}
