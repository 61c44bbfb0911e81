#include "render/rows.h"

#include "base/text.h"
#include "base/units.h"
#include "render/buffer.h"

enum {
    COLUMN_GAP = 2,
    /* A longer value sticks out of its column, or one large cell would pad every row to match. */
    MAX_COLUMN_WIDTH = 200,
    MEASURE_AGAIN = G_MAXUINT8, /* in place of a cell's width: it has escapes, or is very wide */
};

typedef struct {
    size_t width;
    bool holds_text; /* so it is aligned to the left */
} Layout;

/* Text that is safe to print, and the terminal columns that it takes. */
typedef struct {
    const char *text;
    size_t length;
    size_t width;
} Shown;

static bool is_printable_ascii(Cell cell)
{
    if (cell.kind != CELL_TEXT && cell.kind != CELL_JSON)
        return true;
    bool printable = true;
    for (size_t i = 0; i < cell.length; i++)
        printable &= (guchar)(cell.text[i] - ' ') <= '~' - ' ';
    return printable;
}

static Shown show_plain(Cell cell)
{
    return cell.kind == CELL_NULL ? (Shown){"NULL", 4, 4}
                                  : (Shown){cell.text, cell.length, cell.length};
}

void render_visible_cell(GString *out, Cell cell)
{
    Shown raw = show_plain(cell);
    text_append_visible(out, raw.text, (gssize)raw.length, TEXT_ONE_LINE);
}

/* The result lasts until `scratch` is used again. */
static Shown show_with_care(Cell cell, GString *scratch)
{
    render_visible_cell(g_string_truncate(scratch, 0), cell);
    return (Shown){scratch->str, scratch->len, text_width(scratch->str, scratch->len)};
}

static Shown show_name(const ResultColumn *column, GString *scratch)
{
    return show_with_care((Cell){CELL_TEXT, column->name, strlen(column->name)}, scratch);
}

static void widen(Layout *layout, Shown shown)
{
    layout->width = MAX(layout->width, MIN(shown.width, MAX_COLUMN_WIDTH));
}

/* Also fills `widths`, one for each cell. */
static Layout *lay_out(const ResultSet *result, guint8 *widths, GString *scratch)
{
    Layout *layouts = g_new0(Layout, result->column_count);
    for (size_t column = 0; column < result->column_count; column++) {
        layouts[column].holds_text = result->columns[column].kind == COLUMN_TEXT;
        widen(&layouts[column], show_name(&result->columns[column], scratch));
    }
    for (size_t row = 0; row < result->row_count; row++) {
        for (size_t column = 0; column < result->column_count; column++) {
            Cell cell = result_cell(result, row, column);
            Layout *layout = &layouts[column];
            Shown raw = show_plain(cell);
            Shown shown = is_printable_ascii(cell) ? raw : show_with_care(cell, scratch);
            /* An escape is always longer than what it stands for. */
            *widths++ = shown.length == raw.length ? (guint8)MIN(shown.width, MEASURE_AGAIN)
                                                   : MEASURE_AGAIN;
            layout->holds_text |=
                cell.kind == CELL_TEXT || cell.kind == CELL_BOOLEAN || cell.kind == CELL_JSON;
            widen(layout, shown);
        }
    }
    return layouts;
}

static void append_aligned(GString *out, Shown shown, const Layout *layout)
{
    size_t padding = layout->width - MIN(shown.width, layout->width);
    size_t total = shown.length + padding + COLUMN_GAP;
    char *at = memset(buffer_extend(out, total), ' ', total);
    memcpy(layout->holds_text ? at : at + padding, shown.text, shown.length);
}

static void append_heading(GString *out, const ResultSet *result, const Layout *layouts,
                           GString *scratch)
{
    for (size_t column = 0; column < result->column_count; column++)
        append_aligned(out, show_name(&result->columns[column], scratch), &layouts[column]);
    buffer_end_line(out);
    for (size_t column = 0; column < result->column_count; column++) {
        buffer_repeat(out, "─", layouts[column].width);
        buffer_pad(out, COLUMN_GAP);
    }
    buffer_end_line(out);
}

static char *count_rows(const ResultSet *result)
{
    g_autofree char *count = units_format_count((double)result->row_count);
    return g_strdup_printf("%s row%s", count, result->row_count == 1 ? "" : "s");
}

char *render_cut_notice(const ResultSet *result)
{
    if (result->truncated == TRUNCATED_NO)
        return NULL;
    g_autofree char *rows = count_rows(result);
    return g_strdup_printf("truncated to %s by the %s cap", rows,
                           result->truncated == TRUNCATED_BY_ROWS ? "row" : "byte");
}

void render_table(GString *out, const ResultSet *result)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autofree guint8 *widths = g_new(guint8, result->row_count * result->column_count);
    g_autofree Layout *layouts = lay_out(result, widths, scratch);
    append_heading(out, result, layouts, scratch);
    for (size_t row = 0; row < result->row_count; row++) {
        for (size_t column = 0; column < result->column_count; column++) {
            Cell cell = result_cell(result, row, column);
            Shown shown = show_plain(cell);
            shown.width = widths[row * result->column_count + column];
            append_aligned(out,
                           shown.width == MEASURE_AGAIN ? show_with_care(cell, scratch) : shown,
                           &layouts[column]);
        }
        buffer_end_line(out);
    }
    g_autofree char *count = result->truncated ? render_cut_notice(result) : count_rows(result);
    g_string_append_printf(out, "(%s)\n", count);
}
