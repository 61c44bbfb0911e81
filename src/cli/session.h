/* Asking at a terminal: progress, review, and printing the answer. */
#pragma once

#include "cli/asking.h"
#include "cli/line_reader.h"

/* It borrows all of these. */
typedef struct {
    const Args *args;
    const Asking *asking;
    Warehouse *warehouse;
    Analyst *analyst;
    Cancel *cancel;
    LineReader *lines; /* NULL if nothing will be read from stdin */
} Session;

/* As analyst_ask, showing progress, and waiting for a yes under --review. */
Answer *session_ask(const Session *session, AskRequest request, GError **error);

/* Prints what would be sent to the model. */
bool session_show_prompt(const Session *session, const AskRequest *request, GError **error);

/* Prints the answer as --format asks, writes its --chart, and returns the exit status for it. */
Status session_print(const Session *session, const Answer *answer);
