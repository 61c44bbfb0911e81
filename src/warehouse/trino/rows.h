/* The columns and data of one of Trino's pages into a ResultSet. */
#pragma once

#include "base/json.h"
#include "warehouse/result.h"

/* Adds the columns if there are none yet, and the rows that fit. A malformed page is an error. */
bool trino_add_page(const json_t *page, ResultSet *result, GError **error);
