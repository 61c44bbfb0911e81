/* What the names of a statement mean to PostgreSQL, and what code they could run. */
#pragma once

#include "warehouse/postgres/connection.h"

/* Does what the Driver's `resolve` is to do, from the catalog. */
bool postgres_resolve(Postgres *postgres, const SqlStatement *statement, ResolvedTable *tables,
                      FunctionStanding *functions, GError **error);

/* The distinct last parts of the names of a statement's calls and types. */
typedef struct {
    const SqlStatement *statement;
    GString *dotted;    /* as one dotted name, for parse_ident to split and fold */
    GHashTable *places; /* a part as written to its place in `dotted`, from 1 */
} Words;

/* Where the last part of `name` is among `words`. */
size_t postgres_word_place(const Words *words, const SqlName *name);

/* From a function's provolatile, with 'u' for one that is not built in. */
FunctionStanding postgres_function_standing(const char *name, char volatility);

/* The careful look, for a database in which the statement may reach user code: it lowers the
 * standing of calls that do, and refuses operators, casts and types that do. */
bool postgres_check_user_code(Postgres *postgres, const Words *words, FunctionStanding *functions,
                              GError **error);

/* SQL that tests a row `p` of pg_proc. 16384 is the first OID that initdb does not give out. */
#define POSTGRES_IS_BUILT_IN                                                                       \
    "(p.oid < '16384'::pg_catalog.oid AND p.pronamespace = '11'::pg_catalog.oid)"
#define POSTGRES_TAKES_ONE_ARGUMENT "(p.pronargs > 0 AND p.pronargs - p.pronargdefaults < 2)"
