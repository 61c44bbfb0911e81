#include "warehouse/files/rows.h"

#include "base/error.h"

/* A line that no export reaches. The reader allocates a buffer that large, so a small file, whose
 * size bounds its lines, gets a smaller one. */
enum { MAX_LINE_BYTES = 8000000, SMALLEST_BUFFER_BYTES = 1 << 16 };

static void append_call(GString *sql, const CsvSource *source, const char *extra)
{
    g_string_append(sql, "read_csv(");
    sql_append_string(sql, source->path, SQL_DUCKDB);
    size_t buffer =
        MIN(source->text->end - source->text->start + SMALLEST_BUFFER_BYTES, MAX_LINE_BYTES);
    g_string_append_printf(sql,
                           ", auto_detect = false, hive_partitioning = false, max_line_size = %zu, "
                           "buffer_size = %zu, delim = '%c', quote = '\"', escape = '%c', "
                           "header = %s, %s",
                           buffer, buffer, source->separator,
                           source->style == CSV_BACKSLASHED ? '\\' : '"',
                           source->skips_header ? "true" : "false", extra);
    if (source->style != CSV_REGULAR)
        g_string_append(sql, "null_padding = true, parallel = false, ");
    if (source->style == CSV_PROBING)
        g_string_append(sql, "strict_mode = false, ");
    g_string_append(sql, "columns = {");
    for (size_t i = 0; i < source->width; i++)
        g_string_append_printf(sql, "%sc%zu: 'VARCHAR'", i ? ", " : "", i);
    g_string_append(sql, "})");
}

void csv_append_reader(GString *sql, const CsvSource *source)
{
    append_call(sql, source, "");
}

/* Follows the reader through the text. */
typedef struct {
    const char *at;
    const char *end;
    size_t line;
} Cursor;

static void pass_lines(Cursor *cursor, size_t count)
{
    for (; count; count--, cursor->line++) {
        const char *feed = memchr(cursor->at, '\n', cursor->end - cursor->at);
        cursor->at = feed ? feed + 1 : cursor->end;
    }
}

const char *csv_line_start(const FileText *text, size_t lines_before)
{
    Cursor cursor = {text->start, text->end, 1};
    pass_lines(&cursor, lines_before);
    return cursor.at;
}

static size_t count_feeds(Piece cell)
{
    size_t count = 0;
    for (const char *at = cell.start; at < cell.end; at++)
        count += *at == '\n';
    return count;
}

/* The reader passes over empty lines. */
static void place_row(Cursor *cursor, CsvRow *row)
{
    while (cursor->at < cursor->end && (*cursor->at == '\n' || *cursor->at == '\r'))
        pass_lines(cursor, 1);
    row->line = cursor->line;
    const char *start = cursor->at;
    pass_lines(cursor, 1);
    if (memchr(start, '"', cursor->at - start))
        for (size_t i = 0; i < row->length; i++)
            pass_lines(cursor, count_feeds(row->cells[i]));
}

typedef struct {
    const DuckString *strings;
    const uint64_t *validity;
} TextVector;

static void fill_row(CsvRow *row, const TextVector *vectors, size_t width, uint64_t index)
{
    row->length = 0;
    for (size_t i = 0; i < width; i++) {
        bool is_there = !duck_is_null(vectors[i].validity, index);
        row->cells[i] = is_there ? piece_of_string(&vectors[i].strings[index]) : piece_of("");
        row->length = is_there ? i + 1 : row->length;
    }
}

static bool visit_rows(DuckSession *session, const CsvSource *source, CsvVisitor visit, void *data,
                       GError **error)
{
    /* With a mark for NULL that no file holds, NULL means that the row ended early. */
    g_autoptr(GString) sql = g_string_new("FROM ");
    append_call(sql, source, "nullstr = '\x01\x02\x03', ");
    g_auto(DuckStream) stream = {0};
    if (!duck_stream_prepare(&stream, session, sql->str, DUCK_PLAIN_QUERY, error) ||
        !duck_stream_start(&stream, error))
        return false;

    Cursor cursor = {source->text->start, source->text->end, source->skipped_lines + 1};
    g_autofree TextVector *vectors = g_new(TextVector, source->width);
    g_autofree Piece *cells = g_new(Piece, source->width);
    CsvRow row = {.cells = cells};
    GError *failure = NULL;
    bool going = true;
    for (uint64_t rows = 0; going && (rows = duck_stream_next(&stream, &failure));) {
        for (size_t i = 0; i < source->width; i++) {
            DuckVector *vector = session->api.data_chunk_get_vector(stream.chunk, i);
            vectors[i] = (TextVector){session->api.vector_get_data(vector),
                                      session->api.vector_get_validity(vector)};
        }
        for (uint64_t index = 0; going && index < rows; index++) {
            fill_row(&row, vectors, source->width, index);
            place_row(&cursor, &row);
            going = visit(&row, data, &failure);
        }
    }
    /* A forgiving reader drops what follows an open quote, and says nothing. */
    if (going && !failure && source->style != CSV_PROBING &&
        piece_length(piece_trimmed((Piece){cursor.at, cursor.end})))
        return fail(error, ERROR_QUERY, "a quote on line %zu or the next is never closed",
                    row.line);
    if (failure)
        g_propagate_error(error, failure);
    return !failure;
}

CsvRow *csv_row_copy(const CsvRow *row, size_t width)
{
    size_t size = sizeof(CsvRow) + width * sizeof(Piece);
    for (size_t i = 0; i < width; i++)
        size += piece_length(row->cells[i]);
    CsvRow *copy = g_malloc(size);
    *copy = (CsvRow){(Piece *)(copy + 1), row->length, row->line};
    char *text = (char *)(copy->cells + width);
    for (size_t i = 0; i < width; i++) {
        copy->cells[i].start = text;
        copy->cells[i].end = text = mempcpy(text, row->cells[i].start, piece_length(row->cells[i]));
    }
    return copy;
}

/* The reader counts from the header, and quotes the whole line before it names the cause. */
static void reword_reader_error(GError **failure, size_t skipped_lines)
{
    static const char mark[] = "CSV Error on Line: ";
    char *place = failure && *failure ? strstr((*failure)->message, mark) : NULL;
    char *advice = place ? g_strrstr(place, "\nPossible ") : NULL;
    if (!advice)
        return;
    *advice = '\0';
    const char *cause = strrchr(g_strchomp(place), '\n');
    size_t line = g_ascii_strtoull(place + strlen(mark), NULL, 10) + skipped_lines;
    g_autoptr(GError) original = g_steal_pointer(failure);
    fail(failure, ERROR_QUERY, "line %zu: %s", line, cause ? cause + 1 : place);
}

bool csv_visit_rows(DuckSession *session, const CsvSource *source, CsvVisitor visit, void *data,
                    GError **error)
{
    if (visit_rows(session, source, visit, data, error))
        return true;
    reword_reader_error(error, source->skipped_lines);
    return false;
}
