/* The projects for which `init --allow-destructive` was run. The list is kept in the user's own
 * configuration, where it reaches hooks that init cannot give a flag, such as the plugin's. */
#pragma once

#include "guard/write.h"

/* The mode for work in `folder`. A list that cannot be read allows nothing. */
DestructiveMode destructive_mode_in(const char *folder);

bool destructive_mode_set(const char *project, DestructiveMode mode, GError **error);
