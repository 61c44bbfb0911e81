/* The projects that `init` has wired for this user. The list is kept in the user's configuration,
 * from where --allow-destructive reaches hooks that cannot be given a flag, such as the plugin's.
 */
#pragma once

#include "guard/write.h"

/* The mode of the nearest project at or above `folder`. An unreadable list allows nothing. */
DestructiveMode registry_destructive_mode(const char *folder);

bool registry_add(const char *project, DestructiveMode mode, GError **error);
bool registry_remove(const char *project, GError **error);

/* Whether some other project, which still exists, may rely on the user's own wiring. */
bool registry_has_others(const char *project);
