/* The project being wired, and the changes to its files. A dry run makes none of them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Declare one with g_auto(Project). */
typedef struct {
    char *root;    /* the nearest folder with a sluice.yaml or a .git, else the working folder */
    char *policy;  /* the path of its sluice.yaml, which need not exist */
    char *program; /* this program's absolute path */
    bool dry_run;
} Project;

/* The project that holds the working folder. */
Project project_find(void);
void project_clear(Project *project);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Project, project_clear)

/* The part of `path` below `folder`, which is empty for the folder itself; else NULL. */
const char *path_below(const char *path, const char *folder);

/* `path` as a person would write it: from the root, or from ~. The caller frees it. */
char *project_show_path(const Project *project, const char *path);

/* The file's text without a byte order mark; empty if it is missing. The caller frees it. */
GString *project_read(const char *path, GError **error);

/* Replaces the file in one step, and keeps its mode and any link to it. Empty text deletes it. */
bool project_write(const Project *project, const char *path, const char *text, GError **error);

bool project_is_tracked(const Project *project, const char *path);

typedef enum { GIT_SEES, GIT_IGNORES } GitSight;

/* Adds a file under the root to .git/info/exclude, or takes back what was added. */
bool project_set_sight(const Project *project, const char *path, GitSight sight, GError **error);
