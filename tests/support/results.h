/* Result sets for tests that need no engine. */
#pragma once

#include "warehouse/result.h"

/* From "name,n|a,1|b,": rows between bars, the names first. An empty cell is NULL, and one that
 * reads as a number is a number. The caller frees the result. */
ResultSet *result_from_text(const char *text);
