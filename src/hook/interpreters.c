/* Interpreters: where each takes its code from. What a program on disk does is not followed. */
#include "hook/code.h"
#include "hook/programs.h"

/* Lists are of words separated by spaces. */
typedef struct {
    const char *programs; /* without a version at the end */
    Language language;
    const char *code; /* the options that give code */
    const char *valued;
} Interpreter;

static const Interpreter interpreters[] = {
    {"python pypy ipython py", CODE_PYTHON, "-c", "-m -W -X"},
    {"node nodejs bun tsx ts-node deno", CODE_JAVASCRIPT, "-e --eval -p --print",
     "-r --require --import --input-type --loader --env-file"},
    {"ruby perl", CODE_OTHER, "-e -E", "-r -I -M"},
    {"php", CODE_OTHER, "-r", "-d"},
};

/* Frameworks that run code with their own connection: manage.py shell -c, rails runner. */
static const struct {
    const char *programs;
    const char *subcommand;
    Language language;
} consoles[] = {
    {"manage.py django-admin", "shell", CODE_PYTHON},
    {"rails", "runner|r", CODE_OTHER},
    {"artisan", "tinker", CODE_OTHER},
};

static const Interpreter *find_interpreter(const char *program)
{
    size_t length = strcspn(program, "0123456789");
    for (size_t i = 0; i < G_N_ELEMENTS(interpreters) &&
                       !program[length + strspn(program + length, "0123456789.")];
         i++) {
        if (word_find(interpreters[i].programs, program, length))
            return &interpreters[i];
    }
    return NULL;
}

bool interpreter_is_known(const char *program)
{
    for (size_t i = 0; i < G_N_ELEMENTS(consoles); i++) {
        if (word_in(program, consoles[i].programs))
            return true;
    }
    return find_interpreter(program) != NULL;
}

static void judge_console(Judge *judge, const ShellCommand *command)
{
    Arguments arguments = arguments_of(judge->arena, command->argv,
                                       "-c --command --execute -e --environment --settings");
    for (size_t i = 0; i < G_N_ELEMENTS(consoles); i++) {
        const char **rest = arguments_after(&arguments, consoles[i].subcommand);
        if (!rest || !word_in(command->program, consoles[i].programs))
            continue;
        const char *code = *rest ? *rest : arguments_value(&arguments, "-c --command --execute");
        code = code ? code : shell_input(judge->shell);
        if (code)
            judge_code(judge, command->program, code, consoles[i].language);
    }
}

/* python -m alembic …, python manage.py …, php artisan … */
static void judge_program(Judge *judge, const char *name, const char *const *rest)
{
    const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    base = strcmp(base, "dbt.cli.main") == 0 ? "dbt" : base;
    if (!program_matters(base) || find_interpreter(base) || text_is_unknown(base))
        return;
    GPtrArray *argv = g_ptr_array_new();
    g_ptr_array_add(argv, (char *)base);
    while (*rest)
        g_ptr_array_add(argv, (char *)*rest++);
    shell_run_command(judge->shell, arena_finish_list(judge->arena, argv));
}

void judge_interpreter(Judge *judge, const ShellCommand *command)
{
    const Interpreter *interpreter = find_interpreter(command->program);
    if (!interpreter) {
        judge_console(judge, command);
        return;
    }
    ArgumentReader reader = {
        judge->arena, command->argv + 1,
        .valued = arena_concat(judge->arena, interpreter->code, " ", interpreter->valued)};
    const char *code = NULL;
    bool reads_input = true;
    for (Argument argument; !code && argument_next(&reader, &argument);) {
        if (word_in(argument.name, "--env-file") && argument.value)
            shell_load_variables(judge->shell, argument.value);
        if (word_in(argument.name, interpreter->code) ||
            (!argument.name && word_in(argument.value, "eval")))
            /* node -pe CODE */
            code = argument.name && !word_in(argument.value, "e") ? argument.value : *reader.rest;
        else if (argument.name ? word_in(argument.name, "-m") && argument.value
                               : strcmp(argument.value, "-") != 0) {
            judge_program(judge, argument.value, reader.rest);
            /* A program that the same call writes is as good as typed into it. */
            code = shell_has_written(judge->shell, argument.value)
                       ? shell_read(judge->shell, argument.value)
                       : NULL;
            reads_input = false;
            break;
        } else if (!argument.name)
            break;
    }
    code = code || !reads_input ? code : shell_input(judge->shell);
    if (code)
        judge_code(judge, command->program, code, interpreter->language);
}
