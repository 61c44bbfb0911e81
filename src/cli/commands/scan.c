#include "base/error.h"
#include "cli/terminal.h"
#include "scan/report.h"

static const Option options[] = {
    {.name = "staged", .help = "Scan what the next commit would add"},
    {.name = "range", .value = "A..B", .help = "Scan what each of these commits added"},
    {.name = "format", .value = "FORMAT", .help = "How to report", .choices = "text|json|sarif"},
    {0},
};

static Scan *scan_as_asked(const Args *args, GError **error)
{
    const char *const *paths = args_operands(args);
    bool has_paths = paths && paths[0];
    if (args_given(args, "staged") + args_given(args, "range") + has_paths != 1) {
        fail(error, ERROR_INPUT, "scan needs just one of --staged, --range A..B, or paths");
        return NULL;
    }
    if (has_paths)
        return scan_paths(paths, error);
    return args_given(args, "staged") ? scan_staged(error)
                                      : scan_range(args_value(args, "range"), error);
}

static Status run(const Args *args, GError **error)
{
    g_autoptr(Scan) scan = scan_as_asked(args, error);
    if (!scan)
        return STATUS_ERROR;
    if (scan->note)
        terminal_say(stderr, STYLE_YELLOW, "sluice: %s", scan->note);
    g_autoptr(GString) report = g_string_new(NULL);
    if (args_is(args, "format", "json"))
        scan_append_json(report, scan);
    else if (args_is(args, "format", "sarif"))
        scan_append_sarif(report, scan);
    else
        scan_append_text(report, scan);
    terminal_write(report);
    if (verdict_passed(&scan->verdict))
        return STATUS_DONE;
    if (!args_is(args, "format", "json"))
        terminal_show_refusal(&scan->verdict, NULL);
    return STATUS_REFUSED;
}

const Command scan_command = {
    .name = "scan",
    .group = GROUP_GATES,
    .summary = "Find secrets in staged changes, commits, files or folders",
    .operands = "[PATH...]",
    .max_operands = OPERANDS_ANY,
    .details = "A known kind of secret blocks (exit 1). A string that only looks random is a\n"
               "warning (exit 0). `sluice init` runs the scan before every commit.",
    .example =
        "sluice scan --staged\nsluice scan --range origin/main..HEAD --format sarif\nsluice scan .",
    .options = {options},
    .run = run,
};
