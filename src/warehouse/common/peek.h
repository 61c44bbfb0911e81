/* A look at a table's first rows, which is cheap however large the table, though plans hide that.
 */
#pragma once

#include "warehouse/driver.h"

/* `rows` lowered to n, if the job is `SELECT columns FROM table LIMIT n` and no more. The caller
 * makes sure that the table is no view. */
double peek_cost(const DriverJob *job, double rows);
