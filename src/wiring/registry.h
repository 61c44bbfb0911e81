/* The projects that `init` has wired for this user. The list is kept in the user's configuration,
 * from where its options reach hooks that cannot be given flags, such as the plugin's. */
#pragma once

#include "guard/write.h"

typedef struct {
    DestructiveMode destructive;
    int wait; /* seconds */
} ProjectOptions;

/* Those of the nearest project at or above `folder`. An unreadable list allows nothing. */
ProjectOptions registry_options(const char *folder);

bool registry_add(const char *project, ProjectOptions options, GError **error);
bool registry_remove(const char *project, GError **error);

/* Whether some other project, which still exists, may rely on the user's own wiring. */
bool registry_has_others(const char *project);
