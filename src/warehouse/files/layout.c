#include "warehouse/files/layout.h"

#include "base/error.h"

#include <math.h>

enum {
    HEAD_ROWS = 200,     /* far more than any title block, so that the table outvotes it */
    MAX_COLUMNS = 20000, /* a spreadsheet has 16,384 */
    MAX_QUOTED_SEPARATORS = 500,
    LONGEST_TITLE_BLOCK = 10, /* rows */
    FIRST_YEAR = 1800,
    LAST_YEAR = 2200,
};

/* The first rows, as one separator splits them. */
typedef struct {
    CsvSource source;
    GPtrArray *rows; /* CsvRow */
    size_t usual_length;
    size_t votes; /* rows of that length */
} Head;

static void head_clear(Head *head)
{
    g_clear_pointer(&head->rows, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Head, head_clear)

static const CsvRow *row_at(const Head *head, size_t index)
{
    return head->rows->pdata[index];
}

static bool is_filled(Piece cell)
{
    return !cell_is_filler(cell);
}

static size_t count_filled(const CsvRow *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->length; i++)
        count += is_filled(row->cells[i]);
    return count;
}

/* Up to the last cell that is filled. */
static size_t filled_length(const CsvRow *row)
{
    size_t length = row->length;
    while (length && !is_filled(row->cells[length - 1]))
        length--;
    return length;
}

/* The most cells that a row of the head can have. A stray quote may hide separators, so a fair
 * number of those between quotes count as well. */
static size_t bound_width(const FileText *text, char separator)
{
    size_t most = 0;
    size_t counts[2] = {0}; /* outside quotes, and between them */
    size_t rows = 0;
    bool quoted = false;
    for (const char *at = text->start; at < text->end && rows < HEAD_ROWS; at++) {
        quoted ^= *at == '"';
        counts[quoted] += *at == separator;
        most = MAX(most, counts[false] + MIN(counts[true], MAX_QUOTED_SEPARATORS));
        if (*at == '\n' && (!quoted || counts[true] > MAX_QUOTED_SEPARATORS)) {
            rows++;
            counts[false] = counts[true] = 0;
        }
    }
    return most + 1;
}

static bool keep_row(const CsvRow *row, void *data, G_GNUC_UNUSED GError **error)
{
    Head *head = data;
    if (count_filled(row))
        g_ptr_array_add(head->rows, csv_row_copy(row, head->source.width));
    return head->rows->len < HEAD_ROWS;
}

static bool read_head(DuckSession *session, Head *head, GError **error)
{
    head->rows = g_ptr_array_new_with_free_func(g_free);
    if (!csv_visit_rows(session, &head->source, keep_row, head, error))
        return false;
    g_autofree size_t *votes = g_new0(size_t, head->source.width + 1);
    for (size_t i = 0; i < head->rows->len; i++) {
        size_t length = row_at(head, i)->length;
        if (++votes[length] > head->votes ||
            (votes[length] == head->votes && length > head->usual_length)) {
            head->votes = votes[length];
            head->usual_length = length;
        }
    }
    return true;
}

static bool is_number(Piece cell, DecimalMark mark)
{
    CellNumber number;
    return cell_read_number(piece_trimmed(cell), mark, &number);
}

typedef enum { LOOKS_MISSING, LOOKS_LIKE_TEXT, LOOKS_LIKE_NUMBER, LOOKS_LIKE_MOMENT } Look;

static Look look_of(Piece cell)
{
    CellMoment moment;
    cell = piece_trimmed(cell);
    if (cell_is_missing(cell))
        return LOOKS_MISSING;
    if (is_number(cell, DECIMAL_POINT) || is_number(cell, DECIMAL_COMMA))
        return LOOKS_LIKE_NUMBER;
    if (cell_read_moment(cell, DATES_DAY_FIRST, &moment) ||
        cell_read_moment(cell, DATES_MONTH_FIRST, &moment))
        return LOOKS_LIKE_MOMENT;
    return LOOKS_LIKE_TEXT;
}

static double value_of(Piece cell)
{
    CellNumber number;
    bool is_whole =
        cell_read_number(piece_trimmed(cell), DECIMAL_POINT, &number) && !number.has_mark;
    return is_whole ? g_ascii_strtod(number.plain, NULL) : NAN;
}

static bool is_year(Piece cell)
{
    return value_of(cell) >= FIRST_YEAR && value_of(cell) <= LAST_YEAR;
}

/* Whether the row ends in three or more numbers that count up in even steps, as months or sizes do.
 * A row that begins with 1 is more likely the first record. */
static bool counts_up(const CsvRow *row)
{
    const Piece *end = row->cells + row->length;
    if (row->length < 3 || value_of(row->cells[0]) == 1)
        return false;
    double step = value_of(end[-1]) - value_of(end[-2]);
    return step > 0 && value_of(end[-3]) + step == value_of(end[-2]);
}

/* Text if any cell below the row is. */
static Look look_below(const Head *head, size_t row, size_t column)
{
    Look look = LOOKS_MISSING;
    while (++row < head->rows->len && look != LOOKS_LIKE_TEXT) {
        Look next = look_of(row_at(head, row)->cells[column]);
        look = next == LOOKS_MISSING ? look : next;
    }
    return look;
}

typedef enum { ROW_UNSURE, ROW_NAMES, ROW_DATA } RowRole;

/* Names differ from the numbers and dates below them, unless they are years or count up. */
static RowRole role_of(const Head *head, size_t index)
{
    const CsvRow *row = row_at(head, index);
    RowRole role = ROW_UNSURE;
    for (size_t i = 0; i < row->length; i++) {
        Look own = look_of(row->cells[i]);
        Look below = own == LOOKS_MISSING ? LOOKS_MISSING : look_below(head, index, i);
        if (below < LOOKS_LIKE_NUMBER)
            continue;
        if (own != below)
            return ROW_NAMES;
        if (!is_year(row->cells[i]) || is_year(row_at(head, index + 1)->cells[i]))
            role = ROW_DATA;
    }
    return role == ROW_DATA && counts_up(row) ? ROW_UNSURE : role;
}

/* Whether a space follows each separator, as in a sentence. */
static bool is_prose(const CsvRow *row)
{
    for (size_t i = 1; i < row->length; i++)
        if (!piece_length(row->cells[i]) || *row->cells[i].start != ' ')
            return false;
    return row->length > 1;
}

/* "Sales for North, South, East" may be as wide as the table below it. */
static bool is_prose_above_names(const Head *head, size_t index)
{
    if (!is_prose(row_at(head, index)) || index + 1 == head->rows->len)
        return false;
    const CsvRow *next = row_at(head, index + 1);
    for (size_t i = 0; i < next->length; i++)
        if (look_of(next->cells[i]) > LOOKS_LIKE_TEXT)
            return false;
    return !is_prose(next) && role_of(head, index + 1) == ROW_NAMES;
}

/* A title, or a line such as "Exported:,2024-01-31", fills the left end of its row only. */
static bool is_title(const Head *head, size_t index, size_t table_width)
{
    const CsvRow *row = row_at(head, index);
    size_t filled = count_filled(row);
    if (is_prose_above_names(head, index))
        return true;
    if (row->length < table_width)
        return filled == 1 || role_of(head, index) != ROW_NAMES;
    bool is_detail = filled == 2 && look_of(row->cells[1]) > LOOKS_LIKE_TEXT;
    return (filled_length(row) < table_width && (is_detail || filled * 2 <= table_width)) ||
           filled * 3 <= table_width;
}

/* Without the empty cells at the end of every row. */
static size_t measure_table(const Head *head)
{
    size_t width = 0;
    for (size_t i = 0; i < head->rows->len; i++)
        if (row_at(head, i)->length == head->usual_length)
            width = MAX(width, filled_length(row_at(head, i)));
    return width;
}

/* The first row that is no title; but where it is unsure what that is, and the next ones lead over
 * an empty row to a sure header, they were all a title that happens to be as wide as the table. */
static size_t find_first_row(const Head *head)
{
    size_t table_width = measure_table(head);
    size_t first = 0;
    while (first < head->rows->len && is_title(head, first, table_width))
        first++;
    if (first == head->rows->len)
        return 0;
    for (size_t next = first + 1; next < head->rows->len && next <= first + LONGEST_TITLE_BLOCK;
         next++) {
        if (row_at(head, next)->line == row_at(head, next - 1)->line + 1)
            continue;
        bool is_header = !is_title(head, next, table_width) && role_of(head, next) == ROW_NAMES &&
                         role_of(head, first) == ROW_UNSURE;
        return is_header ? next : first;
    }
    return first;
}

/* In a file of one column, commas are its values' own: 1,5 or Smith, Ann. */
static bool splits_only_values(const Head *head)
{
    size_t first = find_first_row(head);
    if (head->source.separator != ',' || first != 1 || row_at(head, 0)->length != 1 ||
        row_at(head, 1)->line != row_at(head, 0)->line + 1)
        return false;
    RowRole role = role_of(head, 1);
    return role == ROW_DATA || (role == ROW_UNSURE && is_prose(row_at(head, 1)));
}

/* The separator that splits the most rows alike. A comma must win outright, because
 * values often hold one. */
static bool read_best_head(DuckSession *session, const CsvSource *source, Head *best,
                           GError **error)
{
    for (const char *separator = "\t;,|"; *separator; separator++) {
        g_auto(Head) head = {.source = *source};
        head.source.separator = *separator;
        head.source.width = bound_width(source->text, *separator);

        if (head.source.width == 1 || head.source.width > MAX_COLUMNS ||
            !read_head(session, &head, NULL) || head.usual_length < 2 ||
            head.votes <= best->votes || splits_only_values(&head))
            continue;
        head_clear(best);
        *best = head;
        head.rows = NULL;
    }
    if (best->rows)
        return true;
    *best = (Head){.source = *source};
    best->source.separator = '\x1F';
    best->source.width = 1;
    return read_head(session, best, error);
}

GStrv csv_find_layout(DuckSession *session, CsvSource *source, GError **error)
{
    if (bound_width(source->text, source->separator) > MAX_COLUMNS) {
        fail(error, ERROR_INPUT, "it has more than %d columns", MAX_COLUMNS);
        return NULL;
    }
    source->style = CSV_PROBING;
    g_auto(Head) head = {0};
    if (!read_best_head(session, source, &head, error))
        return NULL;
    if (head.rows->len == 0) {
        fail(error, ERROR_INPUT, "it is empty");
        return NULL;
    }
    size_t first = find_first_row(&head);
    const CsvRow *row = row_at(&head, first);
    *source = head.source;
    source->style = CSV_REGULAR;
    source->skipped_lines = row->line - 1;
    /* A separator may end each line but the header. */
    source->width =
        measure_table(&head) == row->length ? MAX(row->length, head.usual_length) : row->length;

    bool has_header = role_of(&head, first) != ROW_DATA;
    GStrv names = g_new0(char *, source->width + 1);
    for (size_t i = 0; i < source->width; i++) {
        Piece name = has_header ? cell_unwrapped(piece_trimmed(row->cells[i])) : piece_of("");
        names[i] = g_utf8_normalize(name.start, (gssize)piece_length(name), G_NORMALIZE_NFC);
    }
    return names;
}
