/* MySQL's rows and types into a ResultSet. */
#pragma once

#include "warehouse/mysql/connection.h"

void maria_add_columns(const MYSQL_FIELD *fields, unsigned count, ResultSet *result);
void maria_add_row(MYSQL_ROW row, const unsigned long *lengths, ResultSet *result);
