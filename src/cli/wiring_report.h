/* Prints what `init` and `doctor` have to say. */
#pragma once

#include "cli/command.h"

/* `notes` holds Note, and `connections`, which may be NULL, holds Connection. */
void wiring_report_print(const Args *args, const GPtrArray *notes, const GPtrArray *connections);
