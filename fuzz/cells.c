/* The readers of a data file's cells, a line each. What they make plain must read back the same. */
#include "warehouse/files/profile.h"

#include "target.h"

static void check_spellings(Piece cell)
{
    for (DecimalMark mark = DECIMAL_POINT; mark <= DECIMAL_COMMA; mark++) {
        CellNumber number;
        char *end = NULL;
        if (cell_read_number(cell, mark, &number)) {
            g_ascii_strtod(number.plain, &end);
            g_assert(*number.plain && !*end);
        }
    }
    for (DateOrder order = DATES_DAY_FIRST; order <= DATES_MONTH_FIRST; order++) {
        CellMoment moment;
        CellMoment again;
        if (cell_read_moment(cell, order, &moment))
            g_assert(cell_read_moment(piece_of(moment.plain), order, &again) && again.was_plain);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Profile profile = {0};
    const char *end = (const char *)data + size;
    size_t line = 1;
    for (const char *at = (const char *)data; at < end; line++) {
        const char *feed = memchr(at, '\n', end - at);
        Piece cell = {at, feed ? feed : end};
        check_spellings(piece_trimmed(cell));
        profile_add(&profile, cell, line);
        at = feed ? feed + 1 : end;
    }
    FileOptions options = {0};
    g_autoptr(GString) sql = g_string_new(NULL);
    profiles_settle(&profile, 1, ';', &options);
    profile_append_sql(sql, &profile, "c", &options, NULL);
    return 0;
}
