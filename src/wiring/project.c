#include "wiring/project.h"

#include "base/bom.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "policy/settings.h"
#include "scan/git.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXCLUDE_COMMENT "# Personal wiring, from `sluice init`\n"

/* Settings files run to some hundred kilobytes when they list many permissions. */
enum { MAX_SETTINGS_BYTES = 16 << 20 };

static bool git_succeeds(const char *folder, const char *const *arguments)
{
    g_autofree char *output = git_run(folder, arguments, NULL);
    return output != NULL;
}

Project project_find(void)
{
    g_autofree char *here = realpath(".", NULL);
    const char *start = here ? here : ".";
    char *policy = policy_find(start);
    g_autofree char *policy_folder = policy ? g_path_get_dirname(policy) : NULL;
    g_autofree char *top = git_run(start, WORDS("rev-parse", "--show-toplevel"), NULL);
    const char *root = top ? top : start;
    if (policy && (!top || strlen(policy_folder) > strlen(top)))
        root = policy_folder;
    return (Project){
        .root = g_strdup(root),
        .policy = policy ? policy : g_build_filename(root, POLICY_FILE, NULL),
        .program = files_program_path(),
    };
}

void project_clear(Project *project)
{
    g_free(project->root);
    g_free(project->policy);
    g_free(project->program);
}

const char *path_below(const char *path, const char *folder)
{
    if (!path_is_within(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return rest + (*rest == '/');
}

char *project_show_path(const Project *project, const char *path)
{
    const char *in_project = path_below(path, project->root);
    const char *in_home = path_below(path, g_get_home_dir());
    return !in_project && in_home ? g_strconcat("~/", in_home, NULL)
                                  : g_strdup(in_project ? in_project : path);
}

GString *project_read(const char *path, GError **error)
{
    if (access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR))
        return g_string_new(NULL);
    g_autoptr(GString) text = files_read(path, MAX_SETTINGS_BYTES, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text->str, text->len, NULL)) {
        fail(error, ERROR_INPUT, "%s is not UTF-8 text", path);
        return NULL;
    }
    g_string_erase(text, 0, (gssize)bom_length(text->str, text->len));
    return g_steal_pointer(&text);
}

bool project_write(const Project *project, const char *path, const char *text, GError **error)
{
    if (project->dry_run)
        return true;
    if (!*text && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return unlink(path) == 0 || fail_errno(error, "cannot remove %s", path);
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, "cannot create %s", folder);
    g_autofree char *linked = realpath(path, NULL);
    struct stat status;
    int mode = stat(path, &status) == 0 ? (int)(status.st_mode & 0777) : 0666;
    return g_file_set_contents_full(linked ? linked : path, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT, mode, error);
}

bool project_is_tracked(const Project *project, const char *path)
{
    return git_succeeds(project->root,
                        WORDS("--literal-pathspecs", "ls-files", "--error-unmatch", "--", path));
}

static char *exclude_lines(const char *prefix, const char *relative)
{
    g_autofree char *name = g_strconcat(prefix, relative, NULL);
    GString *lines = g_string_new(EXCLUDE_COMMENT "/");
    for (const char *at = name; *at; at++)
        g_string_append_printf(lines, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
    return g_string_free(g_string_append_c(lines, '\n'), FALSE);
}

bool project_set_sight(const Project *project, const char *path, GitSight sight, GError **error)
{
    const char *root = project->root;
    g_autofree char *prefix = git_run(root, WORDS("rev-parse", "--show-prefix"), NULL);
    g_autofree char *file = git_run(root, WORDS("rev-parse", "--git-path", "info/exclude"), NULL);
    if (!prefix || !file || !path_below(path, root))
        return true;
    g_autofree char *exclude_path = g_canonicalize_filename(file, root);
    g_autofree char *lines = exclude_lines(prefix, path_below(path, root));
    g_autoptr(GString) excluded = project_read(exclude_path, error);
    if (!excluded)
        return false;
    if (sight == GIT_SEES) {
        if (g_string_replace(excluded, lines, "", 0) == 0)
            return true;
    } else if (strstr(excluded->str, lines) ||
               git_succeeds(root, WORDS("check-ignore", "--", path))) {
        return true;
    } else {
        bool ends_line = excluded->len == 0 || g_str_has_suffix(excluded->str, "\n");
        g_string_append_printf(excluded, "%s%s", ends_line ? "" : "\n", lines);
    }
    return project_write(project, exclude_path, excluded->str, error);
}
