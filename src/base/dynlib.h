/* Loads a heavy library on first use, so that no command pays for one that it does not need.
 *
 *     #define PQ_FUNCTIONS(X) X(PQconnectdb) X(PQfinish)
 *     typedef struct { PQ_FUNCTIONS(DYNLIB_POINTER) } Libpq;
 *     dynlib_load("libpq.so.5", DYNLIB_NAMES(PQ_FUNCTIONS), &connection->pq, error)
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name
#define DYNLIB_POINTER(name) __typeof__(name) *name;
#define DYNLIB_NAME(name) #name "\0"
/* The names as one string, which needs no relocations when the program starts. */
#define DYNLIB_NAMES(functions) (functions(DYNLIB_NAME))

/* Fills `table`, a struct of function pointers in the order of `names`. The library stays loaded.
 */
bool dynlib_load(const char *file, const char *names, void *table, GError **error);

/* The same from a handle that dlopen gave. */
bool dynlib_bind(void *handle, const char *names, void *table, GError **error);
