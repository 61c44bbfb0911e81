/* Records a human's answer on a connection in sluice.yaml, and keeps the rest of the file as it is.
 */
#pragma once

#include "guard/write.h"
#include "wiring/project.h"

/* Adds `name` to targets.production or targets.development, and creates the file if need be. */
bool targets_record(const Project *project, const char *name, TargetClass target_class,
                    GError **error);
