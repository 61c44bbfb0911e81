/* What is known of functions by name alone. Internal to guard/. */
#pragma once

#include "sql/statement.h"

typedef enum {
    FAMILY_NONE,
    FAMILY_FILES,    /* reads or writes files, or reaches the network */
    FAMILY_EFFECTS,  /* changes state, takes locks or waits */
    FAMILY_SETTINGS, /* reveals settings, the environment or the catalog */
    FAMILY_DYNAMIC,  /* runs SQL or code that the guard cannot see */
} FunctionFamily;

FunctionFamily function_family(const SqlCall *call, SqlDialect dialect);

/* Whether a table function makes its rows from its arguments alone. */
bool function_is_generator(const SqlName *name, SqlDialect dialect);
