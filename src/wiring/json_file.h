/* A host's JSON settings file. Saving rewrites only the top-level members that changed, so the rest
 * keeps its layout and comments. OpenCode's plugin is one too: its settings stand inside it. */
#pragma once

#include "base/json.h"
#include "wiring/project.h"

typedef enum { SYNTAX_STRICT, SYNTAX_WITH_COMMENTS } JsonSyntax;

typedef struct {
    char *path;
    json_t *root; /* an object, to change at will; empty for a missing file */
    json_t *original;
    GString *text;
    char *bare; /* `text` with its comments blanked out */
} JsonFile;

JsonFile *json_file_load(const char *path, JsonSyntax syntax, GError **error);
void json_file_free(JsonFile *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JsonFile, json_file_free)

bool json_file_changed(const JsonFile *settings);

/* Merges objects, appends to arrays, and sets what is missing. It fails where the file holds a
 * value of another type. */
bool json_file_merge(JsonFile *settings, json_t *addition, GError **error);

/* Writes the file if it changed, or deletes it if nothing is left in it. */
bool json_file_save(const JsonFile *settings, const Project *project, GError **error);
