/* PostgreSQL's rows and types into a ResultSet. */
#pragma once

#include "warehouse/postgres/connection.h"

/* Adds the columns if there are none yet, and the rows that fit. An uncommon type is named by its
 * OID until postgres_name_types. */
void postgres_add_rows(const Libpq *pq, const PGresult *rows, ResultSet *result);

bool postgres_name_types(Postgres *postgres, ResultSet *result, GError **error);
