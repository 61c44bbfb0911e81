#include "base/error.h"
#include "cli/enrol.h"
#include "cli/terminal.h"

#include <string.h>

static const Option options[] = {
    {.name = "hardware", .help = "Keep the key on a FIDO security key, which needs a touch"},
    {.name = "as", .value = "NAME", .help = "The approver who signs for the new one"},
    {0},
};

static bool list(const Args *args, GError **error)
{
    g_auto(GStrv) names = approvers_list(error);
    if (!names)
        return false;
    g_autofree char *path = approvers_path();
    if (args_is(args, "format", "json")) {
        g_autoptr(json_t) report = json_pack("{so,s[]}", "path", json_text(path), "approvers");
        for (char **name = names; *name; name++)
            json_array_append_new(json_object_get(report, "approvers"), json_text(*name));
        terminal_write_json(report);
        return true;
    }
    for (char **name = names; *name; name++)
        terminal_say(stdout, STYLE_PLAIN, "%s", *name);
    if (names[0])
        terminal_say(stderr, STYLE_DIM, "To remove an approver, delete their line from %s", path);
    else
        terminal_say(stderr, STYLE_DIM, "There is no approver yet: run `sluice approver add`.");
    return true;
}

static Status run(const Args *args, GError **error)
{
    const char *const *operands = args_operands(args);
    NewApprover approver = {
        .name = operands[1],
        .sponsor = args_value(args, "as"),
        .kind = args_given(args, "hardware") ? KEY_ON_HARDWARE : KEY_IN_FILE,
    };
    bool done;
    if (strcmp(operands[0], "add") == 0)
        done = enrol_approver(approver, error);
    else if (strcmp(operands[0], "list") == 0 && !operands[1])
        done = list(args, error);
    else
        done = fail(error, ERROR_INPUT, "approver takes `add [NAME]` or `list`");
    return done ? STATUS_DONE : STATUS_ERROR;
}

const Command approver_command = {
    .name = "approver",
    .group = GROUP_GATES,
    .summary = "Add or list the people who may approve a suspended call",
    .operands = "add [NAME] | list",
    .min_operands = 1,
    .max_operands = 2,
    .details = "`add` makes a key that is used for nothing else, and refuses an empty passphrase.\n"
               "Once there is an approver, a new one needs their signature.",
    .example = "sluice approver add",
    .options = {options, report_options},
    .run = run,
};
