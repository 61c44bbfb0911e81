/* What every cell of a column allows it to be, and from that its type. */
#pragma once

#include "warehouse/files/cells.h"
#include "warehouse/files/cleaner.h"

/* The first cell that bears on a question, for the message that asks it. */
typedef struct {
    size_t line; /* 0 if there is none */
    char text[CELL_MAX_SPELLING + 1];
} Witness;

typedef struct {
    bool ruled_out;
    bool needs_cleaning;
    Witness doubt; /* a cell that the other mark or order reads differently, or not at all */
} Reading;

typedef struct {
    Reading reading;
    double sum;
    int whole_digits;
    int fewest_whole_digits;
    int scale;
    int precision; /* the most digits in one cell */
    bool has_infinity;
    bool has_groups;
    bool past_bigint;
    bool not_addresses; /* some cell is not like 192.168.100.200 */
    bool not_lists;     /* some cell with a mark is not like 1,2 */
    gunichar currency;
} NumberReading;

typedef struct {
    Reading reading;
    bool has_date;
    bool has_time;
    bool has_zone;
} MomentReading;

/* It starts zeroed. */
typedef struct {
    size_t values; /* cells that are not missing */
    bool has_text; /* any cell that is not empty */
    bool has_padding;
    bool has_missing_words;
    bool has_combining_marks;
    bool not_boolean;
    bool may_be_lists; /* set by profiles_settle, where nothing tells 1,2 from a decimal */
    NumberReading point;
    NumberReading comma;
    MomentReading day_first;
    MomentReading month_first;
} Profile;

void profile_add(Profile *profile, Piece cell, size_t line);

/* Whether the cells so far are all numbers, all dates or all truth values. */
bool profile_is_typed(const Profile *profile);

/* Whether the cell is the sum of the several numbers so far. */
bool profile_sums_to(const Profile *profile, Piece cell);

/* Fills in the conventions that are still to be detected, where the columns agree on them. */
void profiles_settle(Profile *profiles, size_t count, char separator, FileOptions *options);

/* Appends the expression that converts the text column `column`. It fails where the column can be
 * read in two ways and `options` does not say which. */
bool profile_append_sql(GString *sql, const Profile *profile, const char *column,
                        const FileOptions *options, GError **error);
