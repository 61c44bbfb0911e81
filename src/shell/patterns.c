/* Braces and globs. */
#include "shell/machine.h"

#include <fnmatch.h>
#include <glob.h>

/* A longer word is no pattern that anyone types, and is taken as it stands. */
enum { LONGEST_PATTERN = 1024 };

static char *unescaped(Shell *shell, const char *pattern)
{
    char *text = arena_keep(shell->arena, g_strdup(pattern));
    char *out = text;
    for (; *pattern; pattern++) {
        pattern += *pattern == '\\' && pattern[1];
        *out++ = *pattern;
    }
    *out = '\0';
    return text;
}

/* The first of `wanted` that is neither escaped nor inside further braces, or NULL. */
static const char *find_active(const char *at, const char *wanted)
{
    for (int open = 0; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (open == 0 && strchr(wanted, *at))
            return at;
        else if (strchr(wanted, '}'))
            open += (*at == '{') - (*at == '}');
    }
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The files on disk and those that the call has written, as absolute paths in order. */
static GPtrArray *find_files(Shell *shell, const char *pattern)
{
    GPtrArray *paths = g_ptr_array_new();
    glob_t found = {0};
    if (glob(pattern, GLOB_NOSORT, NULL, &found) == 0) {
        for (size_t i = 0; i < found.gl_pathc; i++) {
            const char *key = arena_concat(shell->arena, KEY_FILE, found.gl_pathv[i]);
            if (!store_get(shell, key))
                g_ptr_array_add(paths, (char *)key + 1);
        }
    }
    globfree(&found);
    shell->steps_left--;
    shell->bytes_left -= (gint64)((shell->written->len + paths->len) * sizeof(Data));
    for (size_t i = 0; i < shell->written->len; i++) {
        char *key = shell->written->pdata[i];
        if (store_get(shell, key) && fnmatch(pattern, key + 1, FNM_PATHNAME | FNM_PERIOD) == 0)
            g_ptr_array_add(paths, key + 1);
    }
    g_ptr_array_sort(paths, compare_names);
    return paths;
}

static void expand_glob(Shell *shell, const char *pattern, GPtrArray *fields)
{
    size_t before = fields->len;
    if (find_active(pattern, "*?[") && !shell->process.machine) {
        const char *folder =
            *pattern == '/' ? "" : arena_concat(shell->arena, shell_path(shell, "."), "/");
        GString *whole = g_string_new(NULL);
        for (const char *at = folder; *at; at++)
            g_string_append_c(g_string_append(whole, strchr("*?[\\", *at) ? "\\" : ""), *at);
        g_autoptr(GPtrArray) paths =
            find_files(shell, arena_finish(shell->arena, g_string_append(whole, pattern)));
        for (size_t i = 0; i < paths->len; i++) {
            if (g_str_has_prefix(paths->pdata[i], folder))
                g_ptr_array_add(fields, (char *)paths->pdata[i] + strlen(folder));
        }
    }
    if (fields->len == before)
        g_ptr_array_add(fields, unescaped(shell, pattern));
}

static void expand_with(Shell *shell, const char *pattern, const char *open, const char *middle,
                        const char *close, GPtrArray *fields)
{
    pattern_expand(
        shell,
        arena_printf(shell->arena, "%.*s%s%s", (int)(open - pattern), pattern, middle, close + 1),
        fields);
}

/* Expands the braces at `open`. Returns false if they are only text. */
static bool expand_braces(Shell *shell, const char *pattern, const char *open, GPtrArray *fields)
{
    const char *close = find_active(open + 1, "}");
    if (!close)
        return false;
    const char *inside = arena_copy(shell->arena, open + 1, close - open - 1);
    if (find_active(open + 1, ",}") != close) {
        for (const char *at = open + 1, *end; at <= close; at = end + 1) {
            end = find_active(at, ",}");
            expand_with(shell, pattern, open, arena_copy(shell->arena, at, end - at), close,
                        fields);
        }
        return true;
    }
    if (!strstr(inside, "..") || inside[strspn(inside, "0123456789.-")])
        return false;
    /* One turn stands for all of {1..1000}. */
    expand_with(shell, pattern, open, hole_new(shell->arena, HOLE_PLAIN, open, close + 1 - open),
                close, fields);
    return true;
}

void pattern_expand(Shell *shell, const char *pattern, GPtrArray *fields)
{
    size_t length = strlen(pattern);
    shell->bytes_left -= (gint64)(length + LONGEST_PATTERN);
    if (length > LONGEST_PATTERN || shell_exhausted(shell)) {
        g_ptr_array_add(fields, unescaped(shell, pattern));
        return;
    }
    for (const char *open = pattern; (open = find_active(open, "{")); open++) {
        shell->bytes_left -= (gint64)length;
        if (expand_braces(shell, pattern, open, fields))
            return;
    }
    expand_glob(shell, pattern, fields);
}
