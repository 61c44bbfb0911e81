/* What the text of one cell can mean: numbers and dates as people and spreadsheets spell them. The
 * same code chooses a column's type and later converts its values, so the two cannot disagree. */
#pragma once

#include "warehouse/duckdb/api.h"
#include "warehouse/warehouse.h"

#include <string.h>

/* A run of text that need not end in NUL. */
typedef struct {
    const char *start;
    const char *end;
} Piece;

static inline Piece piece_of(const char *text)
{
    return (Piece){text, text + strlen(text)};
}

static inline Piece piece_of_string(const DuckString *string)
{
    const char *text = duck_string_text(string);
    return (Piece){text, text + string->inlined.length};
}

static inline size_t piece_length(Piece piece)
{
    return (size_t)(piece.end - piece.start);
}

/* Steps over `prefix` if the piece begins with it, in any letter case. `prefix` is in lower case.
 */
static inline bool piece_take(Piece *piece, const char *prefix)
{
    const char *at = piece->start;
    for (; *prefix; prefix++, at++)
        if (at == piece->end || (*prefix >= 'a' && *prefix <= 'z' ? *at | 0x20 : *at) != *prefix)
            return false;
    piece->start = at;
    return true;
}

/* Without the spaces at its ends, no-break spaces too. */
Piece piece_trimmed(Piece piece);

/* The text of a trimmed cell such as ="01234", by which an export keeps a spreadsheet from making a
 * number of it. Any other cell is returned as it is. */
Piece cell_unwrapped(Piece cell);

/* Whether a trimmed cell is empty, or says that a value is missing: NA, n/a, null, #DIV/0!. */
bool cell_is_missing(Piece cell);

/* Whether a cell is empty, or part of a ruled line such as ----. */
bool cell_is_filler(Piece cell);

/* Longer than any number or date; a longer cell is text. */
enum { CELL_MAX_SPELLING = 64 };

typedef struct {
    char plain[CELL_MAX_SPELLING + 2]; /* as SQL casts it: -1234.5 */
    double rough_value;                /* not rounded with care, and without any exponent */
    int whole_digits;
    int digits;       /* from the first that is not zero to the last */
    int scale;        /* digits after the point, but for zeros at the end */
    bool is_infinite; /* or too large or small for its digits to be counted */
    bool has_mark;    /* a point or a comma, whose meaning depends on the DecimalMark */
    bool is_grouped;
    bool was_plain;
    gunichar currency; /* or 0 */
} CellNumber;

/* Reads a trimmed cell with DECIMAL_POINT or DECIMAL_COMMA. Digits with a leading zero are a code,
 * and no number. */
bool cell_read_number(Piece cell, DecimalMark mark, CellNumber *number);

typedef struct {
    char plain[CELL_MAX_SPELLING]; /* 2024-01-31 13:45:00.5+01:00, or a part of that */
    bool has_date;
    bool has_time;
    bool has_zone;
    bool depends_on_order; /* 01/02/2024 and 31/01/2024, but not 02/02/2024 */
    bool was_plain;
} CellMoment;

/* Reads a trimmed date, time of day or both, with DATES_DAY_FIRST or DATES_MONTH_FIRST. */
bool cell_read_moment(Piece cell, DateOrder order, CellMoment *moment);
