/* What a table's name says by its spelling, and the allowlist. Internal to guard/. */
#pragma once

#include "policy/policy.h"
#include "sql/statement.h"

/* Whether the engine would take the name for a file or a stage, if no table has it. */
bool table_names_file(const SqlTable *table, SqlDialect dialect);

bool table_names_system_catalog(const SqlName *name, SqlDialect dialect);

/* The allowlist with no database, where a bare name is taken to lie in the default schema. */
bool table_spelling_allowed(const GuardPolicy *policy, const SqlName *name, SqlDialect dialect);
