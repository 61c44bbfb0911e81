#include "server/files.h"

#include "render/vega.h"
#include "web_files.h"

#include <glib.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare
#define DECLARE(symbol, path) extern const char symbol[];
#define ENTRY(symbol, path) {path, symbol},

extern const char openapi_json[];
WEB_FILES(DECLARE)

static const char *type_of(const char *path)
{
    static const char types[][2][32] = {
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".json", "application/json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_has_suffix(path, types[i][0]))
            return types[i][1];
    }
    return "text/html; charset=utf-8";
}

ServedFile served_file_at(const char *path)
{
    const char *const files[][2] = {{"/", web_index_html},
                                    {"/openapi.json", openapi_json},
                                    {"/vega.js", vega_script},
                                    {"/vega-lite.js", vega_lite_script},
                                    {"/vega-embed.js", vega_embed_script},
                                    WEB_FILES(ENTRY)};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        if (g_str_equal(files[i][0], path))
            return (ServedFile){type_of(path), files[i][1]};
    }
    return (ServedFile){0};
}
