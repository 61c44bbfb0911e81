/* Reads the case files in tests/cases/. */
#pragma once

#include "base/json.h"

/* The lines of a JSON Lines file as an array that is not empty. The caller frees it. */
json_t *read_case_file(const char *name);
