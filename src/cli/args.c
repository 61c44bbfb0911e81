/* Parses a command's arguments against its option tables. */
#include "cli/command.h"

#include "base/error.h"
#include "base/text.h"

#include <getopt.h>
#include <string.h>

/* More than any command has, with room for --help and the end mark. */
enum { MAX_OPTIONS = 48, FIRST_OPTION_CODE = 256 };

struct Args {
    const Option *options[MAX_OPTIONS];
    GPtrArray *values[MAX_OPTIONS];
    char *defaults[MAX_OPTIONS];
    int count;
    GPtrArray *operands;
};

static const Option help_option = {.name = "help"};

static int index_of(const Args *args, const char *name)
{
    for (int i = 0; i < args->count; i++) {
        if (strcmp(args->options[i]->name, name) == 0)
            return i;
    }
    return -1;
}

const Option **command_options(const Command *command)
{
    GPtrArray *options = g_ptr_array_new();
    for (int table = 0; table < COMMAND_MAX_OPTION_TABLES; table++) {
        for (const Option *option = command->options[table]; option && option->name; option++)
            g_ptr_array_add(options, (Option *)option);
    }
    g_ptr_array_add(options, NULL);
    return (const Option **)g_ptr_array_free(options, FALSE);
}

static Args *args_new(const Command *command)
{
    Args *args = g_new0(Args, 1);
    args->operands = g_ptr_array_new_null_terminated(4, NULL, TRUE);
    args->options[args->count++] = &help_option;
    g_autofree const Option **options = command_options(command);
    for (const Option **option = options; *option; option++) {
        g_assert(args->count < MAX_OPTIONS - 1);
        const char *choices = (*option)->choices;
        args->defaults[args->count] = choices ? g_strndup(choices, strcspn(choices, "|")) : NULL;
        args->options[args->count++] = *option;
    }
    return args;
}

void args_free(Args *args)
{
    for (int i = 0; i < args->count; i++) {
        g_clear_pointer(&args->values[i], g_ptr_array_unref);
        g_free(args->defaults[i]);
    }
    g_ptr_array_unref(args->operands);
    g_free(args);
}

static bool take_value(Args *args, int index, char *value, GError **error)
{
    const Option *option = args->options[index];
    if (option->choices) {
        g_auto(GStrv) choices = g_strsplit(option->choices, "|", -1);
        if (!g_strv_contains((const char *const *)choices, value))
            return fail(error, ERROR_INPUT, "--%s takes %s, not \"%s\"", option->name,
                        option->choices, value);
    }
    if (!args->values[index])
        args->values[index] = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_add(args->values[index], value ? value : "");
    return true;
}

static bool reject_option(const Args *args, const char *typed, GError **error)
{
    const char *names[MAX_OPTIONS] = {0};
    for (int i = 0; i < args->count; i++)
        names[i] = args->options[i]->name;
    typed += strspn(typed, "-");
    g_autofree char *name = g_strndup(typed, strcspn(typed, "="));
    const char *nearest = text_nearest(name, names);
    if (index_of(args, name) >= 0)
        return fail(error, ERROR_INPUT, "--%s %s", name,
                    args->options[index_of(args, name)]->value ? "needs a value"
                                                               : "takes no value");
    if (nearest)
        return fail(error, ERROR_INPUT, "unknown option --%s; did you mean --%s?", name, nearest);
    return fail(error, ERROR_INPUT, "unknown option --%s", name);
}

/* SQL may open with a "-- comment", and no option has white space in its name. */
static bool is_operand(const char *arg)
{
    return arg[0] != '-' || arg[1] == '\0' || g_ascii_isspace(arg[strcspn(arg, "= \t\r\n")]);
}

static bool read_arguments(Args *args, int argc, char **argv, GError **error)
{
    struct option table[MAX_OPTIONS] = {0};
    for (int i = 0; i < args->count; i++) {
        int has_value = args->options[i]->value ? required_argument : no_argument;
        table[i] = (struct option){args->options[i]->name, has_value, NULL, FIRST_OPTION_CODE + i};
    }
    bool options_ended = false;
    opterr = 0;
    for (optind = 1; optind < argc;) {
        char *arg = argv[optind];
        if (options_ended || is_operand(arg)) {
            g_ptr_array_add(args->operands, argv[optind++]);
            continue;
        }
        int code = getopt_long(argc, argv, "+h", table, NULL);
        if (code == '?')
            return reject_option(args, arg, error);
        options_ended = code == -1;
        if (!options_ended &&
            !take_value(args, code == 'h' ? 0 : code - FIRST_OPTION_CODE, optarg, error))
            return false;
    }
    return true;
}

static bool check_operands(const Args *args, const Command *command, GError **error)
{
    int count = (int)args->operands->len;
    if (count < command->min_operands)
        return fail(error, ERROR_INPUT, "%s needs %s", command->name, command->operands);
    if (count > command->max_operands)
        return fail(error, ERROR_INPUT, "unexpected argument \"%s\"%s",
                    args_operands(args)[command->max_operands],
                    command->max_operands ? "; put text with spaces in quotes" : "");
    return true;
}

Args *args_parse(const Command *command, int argc, char **argv, GError **error)
{
    g_autoptr(Args) args = args_new(command);
    if (!read_arguments(args, argc, argv, error))
        return NULL;
    if (!args_given(args, "help") && !check_operands(args, command, error))
        return NULL;
    return g_steal_pointer(&args);
}

const char *const *args_values(const Args *args, const char *option)
{
    int index = index_of(args, option);
    return index < 0 || !args->values[index] ? NULL
                                             : (const char *const *)args->values[index]->pdata;
}

bool args_given(const Args *args, const char *option)
{
    return args_values(args, option) != NULL;
}

const char *args_value(const Args *args, const char *option)
{
    int index = index_of(args, option);
    if (index < 0)
        return NULL;
    const GPtrArray *values = args->values[index];
    return values ? values->pdata[values->len - 1] : args->defaults[index];
}

bool args_is(const Args *args, const char *option, const char *value)
{
    return g_strcmp0(args_value(args, option), value) == 0;
}

bool args_quantity(const Args *args, const char *option, Unit unit, double *value, GError **error)
{
    if (!args_given(args, option) || units_parse(args_value(args, option), unit, value, error))
        return true;
    g_prefix_error(error, "--%s: ", option);
    return false;
}

const char *const *args_operands(const Args *args)
{
    return (const char *const *)args->operands->pdata;
}
