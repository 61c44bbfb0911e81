/* Proves that a wired command works, by giving it calls in its host's format. */
#pragma once

#include "wiring/layout.h"

/* Fails unless the command refuses a DELETE of every row and passes a harmless call. The command
 * may come from a stranger's clone, so no shell reads it, and it is run only if its program is this
 * one or the sluice on PATH. */
bool probe_command(const Layout *layout, const Project *project, const char *command,
                   GError **error);
