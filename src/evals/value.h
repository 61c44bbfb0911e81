/* A cell in the form in which results are compared. A Value borrows from its result. */
#pragma once

#include "warehouse/result.h"

typedef struct {
    const char *text;
    size_t length;
    double number; /* for CELL_NUMBER */
    CellKind kind;
    bool integer;    /* written with no point and no exponent */
    bool scientific; /* written with an exponent, so it was a double to begin with */
} Value;

/* Every cell, row by row, as MatchRule's `tolerance` would see it. The caller frees the array. */
Value *values_of(const ResultSet *result, double tolerance);

/* Negative, zero or positive. With no tolerance this is a total order. NULL equals NULL. */
int value_compare(const Value *a, const Value *b, double tolerance);
