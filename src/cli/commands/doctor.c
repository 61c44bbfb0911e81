#include "wiring/doctor.h"
#include "cli/database.h"
#include "cli/terminal.h"
#include "cli/wiring_report.h"
#include "hook/connections.h"

static bool check_role(const Args *args, GPtrArray *report, GError **error)
{
    g_autoptr(Database) database = database_from_args(args, "doctor", error);
    Warehouse *warehouse = database ? database_open(database, error) : NULL;
    g_auto(Role) role = {0};
    if (!warehouse || !warehouse_role(warehouse, &role, error))
        return false;
    const char *name = warehouse_name(warehouse);
    if (!role.name)
        report_add(report, NOTE_OK, "database", "%s has no roles, and is opened read-only", name);
    else if (!role.can_write)
        report_add(report, NOTE_OK, "database", "the role %s on %s is read-only", role.name, name);
    else
        report_add(
            report, NOTE_WARNING, "database",
            "the role %s on %s can write: it %s. These statements create a read-only one:\n%s",
            role.name, name, role.evidence, role.remedy);
    return true;
}

static Status run(const Args *args, GError **error)
{
    g_autoptr(GPtrArray) report = report_new();
    g_autoptr(GPtrArray) connections = NULL;
    if (args_given(args, "db")) {
        if (!check_role(args, report, error))
            return STATUS_ERROR;
    } else {
        g_auto(Project) project = project_find();
        doctor_check_wiring(&project, report);
        g_autoptr(Policy) policy = doctor_check_policy(&project, report);
        connections = policy ? connections_find(policy, NULL) : NULL;
    }
    wiring_report_print(args, report, connections);
    return report_has_problem(report) ? STATUS_REFUSED : STATUS_DONE;
}

const Command doctor_command = {
    .name = "doctor",
    .group = GROUP_GATES,
    .summary = "Prove that the hooks fire, or check a database's role",
    .details = "It gives each wired hook a call to refuse and one to pass, names what is missing,\n"
               "doubled or untrusted, and lists the project's connections. It exits with 1 if it\n"
               "finds a problem. With --db it reports instead whether that role can write.",
    .example = "sluice doctor\nsluice doctor --db postgresql://localhost/shop",
    .options = {database_options, report_options},
    .run = run,
};
