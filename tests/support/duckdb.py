"""Builds DuckDB files for tests, through the library that sluice bundles."""
import ctypes
import functools

from support.program import BUILD

LIBRARY = BUILD / "lib/sluice/libduckdb.so"


class DuckError(Exception):
    pass


@functools.cache
def library():
    """The loaded library. Its `_handle` is what dlopen gave."""
    duck = ctypes.CDLL(str(LIBRARY))
    duck.duckdb_result_error.restype = ctypes.c_char_p
    duck.duckdb_value_varchar.restype = ctypes.c_char_p
    return duck


class Duck:
    """A connection with no locks, for `with`. Without a path it is in memory."""

    def __init__(self, path=":memory:"):
        self.database, self.connection = ctypes.c_void_p(), ctypes.c_void_p()
        message = ctypes.c_char_p()
        if library().duckdb_open_ext(str(path).encode(), ctypes.byref(self.database), None,
                                     ctypes.byref(message)):
            raise DuckError(message.value.decode())
        library().duckdb_connect(self.database, ctypes.byref(self.connection))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        library().duckdb_disconnect(ctypes.byref(self.connection))
        library().duckdb_close(ctypes.byref(self.database))

    def run(self, sql):
        """Runs statements, and returns the rows of the last, each value as text or None."""
        duck, result = library(), (ctypes.c_uint64 * 6)()
        try:
            if duck.duckdb_query(self.connection, sql.encode(), result):
                raise DuckError(duck.duckdb_result_error(result).decode())
            index = ctypes.c_uint64
            rows = [[duck.duckdb_value_varchar(result, index(column), index(row))
                     for column in range(duck.duckdb_column_count(result))]
                    for row in range(duck.duckdb_row_count(result))]
            return [[None if value is None else value.decode() for value in row] for row in rows]
        finally:
            duck.duckdb_destroy_result(result)


def create_duckdb(path, sql):
    """Runs `sql` in the DuckDB file at `path`, and returns the path."""
    with Duck(path) as duck:
        duck.run(sql)
    return path
