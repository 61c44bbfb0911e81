/* Jansson with automatic cleanup, and JSON written straight to a buffer where a tree costs too much
 * or would round a number. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The string at `key`, owned by `object`; NULL if either is missing or of another type. */
const char *json_text_at(const json_t *object, const char *key);

/* A new JSON string with invalid UTF-8 replaced, or null for NULL. */
json_t *json_text(const char *text);

/* Appends `text` as a quoted string, with invalid UTF-8 replaced. A negative length means up to
 * NUL. A NULL `text` appends null. */
void json_append_text(GString *out, const char *text, gssize length);

/* Appends `value` on one line. */
void json_append(GString *out, const json_t *value);
