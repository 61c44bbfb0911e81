#include "warehouse/files/cleaner.h"

#include "base/error.h"
#include "warehouse/files/cells.h"

typedef union {
    CellNumber number;
    CellMoment moment;
} Spelling;

/* An empty piece stands for NULL. */
static Piece clean(Piece cell, Cleaning cleaning, Spelling *spelling)
{
    if (cleaning == CLEAN_FILLER)
        return cell_is_filler(cell) ? piece_of("") : cell;
    cell = cell_unwrapped(piece_trimmed(cell));
    if (cleaning != CLEAN_TEXT && cell_is_missing(cell))
        return piece_of("");
    if (cleaning == CLEAN_POINT_NUMBER || cleaning == CLEAN_COMMA_NUMBER) {
        DecimalMark mark = cleaning == CLEAN_POINT_NUMBER ? DECIMAL_POINT : DECIMAL_COMMA;
        if (cell_read_number(cell, mark, &spelling->number))
            return piece_of(spelling->number.plain);
    } else if (cleaning == CLEAN_DAY_FIRST || cleaning == CLEAN_MONTH_FIRST) {
        DateOrder order = cleaning == CLEAN_DAY_FIRST ? DATES_DAY_FIRST : DATES_MONTH_FIRST;
        if (cell_read_moment(cell, order, &spelling->moment))
            return piece_of(spelling->moment.plain);
    }
    return cell;
}

static void clean_chunk(G_GNUC_UNUSED void *call, DuckChunk *input, DuckVector *output)
{
    /* Even a callback's own data is behind a function of the library, so it finds them anew. */
    DuckFunctionApi api;
    if (!duck_function_api_load(&api, NULL))
        g_error("DuckDB's library is gone");
    DuckVector *texts = api.data_chunk_get_vector(input, 0);
    const DuckString *strings = api.vector_get_data(texts);
    const uint64_t *validity = api.vector_get_validity(texts);
    const int32_t *cleanings = api.vector_get_data(api.data_chunk_get_vector(input, 1));
    api.vector_ensure_validity_writable(output);
    uint64_t *output_validity = api.vector_get_validity(output);

    for (uint64_t row = 0, rows = api.data_chunk_get_size(input); row < rows; row++) {
        Spelling spelling;
        Piece cell = piece_of("");
        if (!duck_is_null(validity, row))
            cell = clean(piece_of_string(&strings[row]), cleanings[row], &spelling);
        if (piece_length(cell))
            api.vector_assign_string_element_len(output, row, cell.start, piece_length(cell));
        else
            api.validity_set_row_invalid(output_validity, row);
    }
}

bool cleaner_register(DuckSession *session, GError **error)
{
    DuckFunctionApi api;
    if (!duck_function_api_load(&api, error))
        return false;
    DuckType *text = api.create_logical_type(DUCK_VARCHAR);
    DuckType *integer = api.create_logical_type(DUCK_INTEGER);
    DuckFunction *function = api.create_scalar_function();
    api.scalar_function_set_name(function, CLEANER);
    api.scalar_function_add_parameter(function, text);
    api.scalar_function_add_parameter(function, integer);
    api.scalar_function_set_return_type(function, text);
    api.scalar_function_set_function(function, clean_chunk);
    bool registered = api.register_scalar_function(session->connection, function) == DUCK_SUCCESS;
    api.destroy_scalar_function(&function);
    session->api.destroy_logical_type(&integer);
    session->api.destroy_logical_type(&text);
    return registered || fail(error, ERROR_FAILED, "DuckDB does not take the function " CLEANER);
}
