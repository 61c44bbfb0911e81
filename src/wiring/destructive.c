#include "wiring/destructive.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

#define LIST_FILE "allow-destructive.json"

enum { VERSION = 1 };

/* The projects are the keys of an object. */
static json_t *read_projects(void)
{
    g_autofree char *path = files_config_path(LIST_FILE);
    g_autoptr(json_t) list = json_load_file(path, 0, NULL);
    json_t *projects = json_object_get(list, "projects");
    return json_is_object(projects) ? json_incref(projects) : NULL;
}

DestructiveMode destructive_mode_in(const char *folder)
{
    g_autoptr(json_t) projects = read_projects();
    g_autofree char *path = projects ? realpath(folder, NULL) : NULL;
    for (char *end = path ? strchr(path, '\0') : NULL; end; end = strrchr(path, '/')) {
        *end = '\0';
        if (json_is_true(json_object_get(projects, path)))
            return DESTRUCTIVE_NEEDS_TOKEN;
    }
    return DESTRUCTIVE_DENIED;
}

bool destructive_mode_set(const char *project, DestructiveMode mode, GError **error)
{
    g_autoptr(json_t) projects = read_projects();
    if (!projects)
        projects = json_object();
    if (mode == DESTRUCTIVE_NEEDS_TOKEN)
        json_object_set_new(projects, project, json_true());
    else if (json_object_del(projects, project) != 0)
        return true;
    g_autoptr(json_t) list = json_pack("{si,sO}", "version", VERSION, "projects", projects);
    g_autoptr(GString) text = g_string_new(NULL);
    json_append(text, list);
    g_autofree char *folder = files_config_path(NULL);
    g_autofree char *path = files_config_path(LIST_FILE);
    return files_make_private_folder(folder, error) &&
           g_file_set_contents(path, text->str, (gssize)text->len, error);
}
