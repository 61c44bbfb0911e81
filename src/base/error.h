/* The error domain that every module reports in. A message names the cause, and has no full stop.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SLUICE_ERROR (sluice_error_quark())
GQuark sluice_error_quark(void);

typedef enum {
    ERROR_FAILED,    /* the machine, a file, a connection or another program let us down */
    ERROR_INPUT,     /* a bad argument, configuration or input file */
    ERROR_QUERY,     /* the engine rejected the SQL, so other SQL may do better */
    ERROR_TIMEOUT,   /* the time allowed ran out */
    ERROR_CANCELLED, /* the caller asked to stop */
} ErrorCode;

/* Sets `error` and returns false, for `return fail(error, …)`. */
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same with ERROR_FAILED, and ": " and errno's text after the message. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
