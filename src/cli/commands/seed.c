#include "demo/seed.h"
#include "base/error.h"
#include "cli/terminal.h"

static const Option seed_options[] = {
    {.name = "seed", .value = "N", .help = "The same number gives the same rows (default 42)"},
    {.name = "scale", .value = "N", .help = "About 20,000 rows for each (default 1)"},
    {0},
};

static bool read_number(const Args *args, const char *option, uint64_t *number, GError **error)
{
    double value = (double)*number;
    if (!args_quantity(args, option, UNIT_COUNT, &value, error))
        return false;
    /* Past this a double skips numbers, and two seeds would give the same rows. */
    if (value >= 0x1p53)
        return fail(error, ERROR_INPUT, "--%s is too large", option);
    *number = (uint64_t)value;
    return true;
}

static Status run(const Args *args, GError **error)
{
    const char *path = args_operands(args)[0];
    SeedOptions options = SEED_DEFAULTS;
    if (!read_number(args, "seed", &options.seed, error) ||
        !read_number(args, "scale", &options.scale, error) ||
        !seed_write(path, options, terminal_catch_interrupts(), error))
        return STATUS_ERROR;

    if (args_is(args, "format", "json")) {
        g_autoptr(json_t) report =
            json_pack("{so sI sI}", "path", json_text(path), "seed", (json_int_t)options.seed,
                      "scale", (json_int_t)options.scale);
        terminal_write_json(report);
    } else {
        terminal_say(stdout, STYLE_PLAIN, "Wrote customers, products, orders and order_items to %s",
                     path);
    }
    return STATUS_DONE;
}

const Command seed_command = {
    .name = "seed",
    .group = GROUP_ANALYST,
    .summary = "Write the demo shop to a new DuckDB file",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Three years of orders, with seasons, loyal customers, refunds and NULLs.\n"
               "An existing file is never replaced.",
    .example = "sluice seed shop.duckdb\n"
               "sluice seed big.duckdb --scale 500",
    .options = {seed_options, report_options},
    .run = run,
};
