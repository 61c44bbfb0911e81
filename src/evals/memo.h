/* The last few results of one warehouse. A benchmark asks each question in several wordings, one
 * after another, and an answer often differs from the golden query only in spacing and case. */
#pragma once

#include "warehouse/warehouse.h"

/* Start with {.warehouse = …}. */
typedef struct {
    Warehouse *warehouse; /* borrowed */
    GQueue recent;
} Memo;

/* As warehouse_query, but the memo owns the result, which lasts until the next trim. */
const ResultSet *memo_query(Memo *memo, const QueryRequest *request, GError **error);

/* Forgets all but the newest `count` results. */
void memo_trim(Memo *memo, size_t count);
