/* What `mcp` and `serve` share: the database, the model and the MCP server that their flags name.
 */
#pragma once

#include "cli/asking.h"
#include "cli/database.h"
#include "server/mcp.h"

typedef enum { MOCK_UNLESS_NAMED, NO_MODEL_UNLESS_NAMED } DefaultModel;

typedef struct {
    Database *database;
    Asking *asking;
    Service *service;
    Mcp *mcp;
} Serving;

/* Opens nothing. `caller` is the command's name, for the audit log. */
Serving *serving_from_args(const Args *args, const char *caller, DefaultModel model,
                           GError **error);
void serving_free(Serving *serving);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Serving, serving_free)
