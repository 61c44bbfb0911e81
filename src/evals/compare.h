/* Whether two whole result sets are the same answer, and how they differ. Names are ignored. */
#pragma once

#include "warehouse/result.h"

typedef enum { COLUMNS_IN_ORDER, COLUMNS_IN_ANY_ORDER, COLUMNS_AMONG_OTHERS } ColumnRule;

typedef struct {
    ColumnRule columns;
    bool ordered;
    bool ignore_duplicates;
    bool empty_results_match; /* whatever their columns */
    /* Relative, and never applied between two integers. Above zero, a date also equals its
     * midnight. */
    double tolerance;
} MatchRule;

typedef enum { MATCH_EQUAL, MATCH_OTHER_COLUMNS, MATCH_OTHER_ROWS, MATCH_OTHER_ORDER } Match;

enum { DIFFERENCE_SAMPLE_ROWS = 5 };

typedef struct {
    size_t count;
    ResultSet *sample; /* the first few; NULL for an equal result */
} DifferingRows;

/* If only the order differs, the rows are those from the first place where it does. */
typedef struct {
    Match match;
    DifferingRows missing;    /* from the golden result */
    DifferingRows unexpected; /* from the answer */
} Difference;

Difference compare_results(const ResultSet *golden, const ResultSet *answer, MatchRule rule);
void difference_clear(Difference *difference);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Difference, difference_clear)
