/* Registers `sluice mcp` in a host's project file. */
#pragma once

#include "wiring/layout.h"

/* The server's command line, which the caller frees. It never holds a password. With a NULL
 * `program` it suits a committed file: sluice is found on PATH, and paths are from the root. */
GStrv mcp_launch_words(const Project *project, const char *program, const char *const *databases,
                       GError **error);

/* Whether mcp_launch_words leaves a password out of this database's name. */
bool mcp_drops_password(const char *database);

/* Sets sluice's entry in the file at `path`, or for a NULL `command` removes it. */
bool mcp_set_server(const Layout *layout, const Project *project, const char *path, GStrv command,
                    bool *changed, GError **error);
