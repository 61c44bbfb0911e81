/* The options of every command that asks a model, and how an answer is printed. */
#pragma once

#include "analyst/ask.h"
#include "cli/command.h"

/* --model, --model-timeout, --attempts and --summary. */
extern const Option model_options[];

/* What the model is shown: --budget, --no-values, --categories and --sample-rows. */
extern const Option prompt_options[];

/* What those flags, $SLUICE_MODEL and the project's context say together. A command may list either
 * table or both. */
typedef struct {
    Model *model; /* the mock, unless one was named */
    bool model_named;
    AnalystOptions options; /* for analyst_new */
    Context *context;
} Asking;

/* Contacts no model. */
Asking *asking_from_args(const Args *args, const Policy *policy, GError **error);
void asking_free(Asking *asking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Asking, asking_free)

typedef enum { ANSWER_TABLE, ANSWER_CSV, ANSWER_JSON } AnswerFormat;

/* Prints the attempts that came to nothing and the SQL on stderr, the rows and the chart on stdout,
 * and then what was read and spent on stderr. Returns the exit status for the outcome. */
Status asking_print_answer(const Answer *answer, AnswerFormat format);
