/* `sluice init`: wires the hosts and the commit hook, or takes the wiring out. A part that fails
 * becomes a problem in the report, and the others go ahead. */
#pragma once

#include "guard/write.h"
#include "wiring/layout.h"
#include "wiring/report.h"

typedef struct {
    const char *const *hosts; /* among LAYOUT_NAMES; NULL for the hosts in use */
    Scope scope;              /* personal or shared */
    DestructiveMode destructive;
    int wait; /* seconds */
    bool with_mcp;
    const char *const *databases; /* for the MCP server; NULL leaves that to sluice.yaml */
} InitOptions;

void init_wire(const Project *project, const InitOptions *options, GPtrArray *report);
void init_wire_commit_hook(const Project *project, Scope scope, GPtrArray *report);

/* With `hosts` given, it unwires only those. */
void init_remove(const Project *project, const char *const *hosts, GPtrArray *report);
