#include "hook/connecting.h"

/* Lists are of words separated by spaces. Of a slot's variables, the first that is set counts. */
typedef struct {
    const char *options[SLOT_COUNT];
    const char *valued; /* other options that take a value */
    const char *variables[SLOT_COUNT];
    void (*resolve)(Judge *judge, const Arguments *arguments, Target *target);
    const char *file; /* holds a URL under one of `keys`, unless `file_option` names another */
    const char *file_option;
    const char *keys;
    bool reads_dotenv;
    bool has_no_default; /* if nothing names its target, that is in code which is not read */
} Family;

static const Family families[] = {
    [CONNECT_FILE] = {.valued = ""},
    [CONNECT_POSTGRES] = {{[SLOT_HOST] = "-h --host", "-p --port", [SLOT_DATABASE] = "-d --dbname"},
                          "-U --username --maintenance-db",
                          {NULL, "PGHOST PGHOSTADDR", "PGPORT", NULL, "PGDATABASE", "PGOPTIONS"},
                          named_postgres},
    [CONNECT_MYSQL] = {{"--login-path --defaults-group-suffix", "-h --host -S --socket",
                        "-P --port", NULL, "-D --database"},
                       "-u --user --defaults-file --defaults-extra-file --protocol",
                       {[SLOT_HOST] = "MYSQL_HOST", "MYSQL_TCP_PORT"},
                       named_mysql},
    [CONNECT_SNOW] = {{"-c --connection --environment --env", "--host", "--port",
                       "--account --accountname", "--database --dbname", "--schema --schemaname"},
                      "--user --username --password --role --rolename --warehouse --authenticator "
                      "--config-file --private-key-file",
                      {NULL, "SNOWFLAKE_HOST", NULL, "SNOWFLAKE_ACCOUNT", "SNOWFLAKE_DATABASE",
                       "SNOWFLAKE_SCHEMA"},
                      named_snowflake},
    [CONNECT_SNOWSQL] = {{"-c --connection", "-h --host", "-p --port", "-a --accountname",
                          "-d --dbname", "-s --schemaname"},
                         "-u --username -r --rolename -w --warehouse --authenticator --config",
                         {NULL, "SNOWSQL_HOST", NULL, "SNOWSQL_ACCOUNT", "SNOWSQL_DATABASE",
                          "SNOWSQL_SCHEMA"},
                         named_snowflake},
    [CONNECT_BIGQUERY] = {{[SLOT_PROJECT] = "-project_id", [SLOT_SCHEMA] = "-dataset_id"},
                          "-location -format -bigqueryrc -api -job_id",
                          {[SLOT_PROJECT] = "CLOUDSDK_CORE_PROJECT"},
                          named_bigquery},
    [CONNECT_TRINO] =
        {{[SLOT_HOST] = "--server", [SLOT_PROJECT] = "--catalog", [SLOT_SCHEMA] = "--schema"},
         "--user --source --session --access-token --client-tags"},
    [CONNECT_CLICKHOUSE] = {{"--connection", "-h --host", "--port", NULL, "-d --database"},
                            "-u --user --password -C --config --config-file",
                            {[SLOT_HOST] = "CLICKHOUSE_HOST"}},
    [CONNECT_SQLCMD] = {{[SLOT_HOST] = "-S --server", [SLOT_DATABASE] = "-d --database-name"},
                        "-U -P -H --user-name",
                        {[SLOT_HOST] = "SQLCMDSERVER", [SLOT_DATABASE] = "SQLCMDDBNAME"}},
    [CONNECT_SPARK] =
        {{[SLOT_HOST] = "-master -remote -u", [SLOT_DATABASE] = "-database"},
         "-conf -hiveconf -name -packages -jars -n -p -driver-memory -executor-memory"},
    [CONNECT_HEROKU] = {{"-a --app -r --remote"},
                        "--confirm",
                        {"HEROKU_APP"},
                        .has_no_default = true},
    [CONNECT_DBT] = {{"-t --target"},
                     "--profile --profiles-dir --project-dir -s --select -m --models --exclude "
                     "--selector --vars --args --state --threads --log-level --log-format --limit "
                     "--event-time-start --event-time-end --resource-type --output",
                     {"DBT_TARGET DBT_ENGINE_TARGET"},
                     named_dbt,
                     .has_no_default = true},
    [CONNECT_SQLMESH] =
        {{[SLOT_PROJECT] = "--gateway"},
         "-p --paths --config -s --start -e --end -r --restate-model --select-model "
         "--backfill-model --create-from --execution-time --effective-from"},
    [CONNECT_SCHEDULER] =
        {{"--deployment"},
         "-s --start-date -e --end-date --dag-id --from-date --to-date -j --job "
         "--from --to --partitions --partition-range -w -f -m --select --assets "
         "-t --task-regex -c --conf --dag-run-conf --reprocess-behavior -S --subdir "
         "--max-active-runs --pool",
         {"AIRFLOW_HOME DAGSTER_HOME", NULL, NULL, NULL, "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"}},
    [CONNECT_NODE] = {{"--env --config --schema", [SLOT_DATABASE] = "--url -database"},
                      "--name -n",
                      {[SLOT_DATABASE] = "DATABASE_URL POSTGRES_URL DB_URL"},
                      named_prisma,
                      .reads_dotenv = true,
                      .has_no_default = true},
    [CONNECT_SUPABASE] = {{[SLOT_PROJECT] = "--project-ref", "--db-url"},
                          "--workdir -p --password",
                          .resolve = named_supabase},
    [CONNECT_ALEMBIC] = {{"-n --name -c --config", [SLOT_DATABASE] = "-x"},
                         "-m --message",
                         {[SLOT_DATABASE] = "DATABASE_URL SQLALCHEMY_DATABASE_URI DB_URL"},
                         .file = "alembic.ini",
                         .file_option = "-c --config",
                         .keys = "sqlalchemy.url",
                         .reads_dotenv = true,
                         .has_no_default = true},
    [CONNECT_RAILS] = {{"-e --environment"},
                       "",
                       {"RAILS_ENV RACK_ENV MIX_ENV", [SLOT_DATABASE] = "DATABASE_URL"},
                       .reads_dotenv = true},
    [CONNECT_DJANGO] = {{"--settings", [SLOT_PROJECT] = "--database"},
                        "--pythonpath -v",
                        {"DJANGO_SETTINGS_MODULE", "DB_HOST POSTGRES_HOST", NULL, NULL,
                         "DATABASE_URL DB_NAME POSTGRES_DB"},
                        .reads_dotenv = true,
                        .has_no_default = true},
    [CONNECT_LARAVEL] = {{"--env", [SLOT_PROJECT] = "--database"},
                         "--path",
                         {"APP_ENV", "DB_HOST", "DB_PORT", NULL, "DB_URL DATABASE_URL DB_DATABASE"},
                         .reads_dotenv = true,
                         .has_no_default = true},
    [CONNECT_FLYWAY] = {{"-environment -configFiles", [SLOT_DATABASE] = "-url",
                         "-schemas -defaultSchema"},
                        "",
                        {[SLOT_DATABASE] = "FLYWAY_URL"},
                        .file = "flyway.conf",
                        .file_option = "-configFiles",
                        .keys = "flyway.url url",
                        .has_no_default = true},
    [CONNECT_LIQUIBASE] = {{"--defaults-file --defaultsFile", [SLOT_DATABASE] = "--url",
                            "--default-schema-name"},
                           "--username --password --changelog-file --changeLogFile",
                           {[SLOT_DATABASE] = "LIQUIBASE_COMMAND_URL"},
                           .file = "liquibase.properties",
                           .file_option = "--defaults-file --defaultsFile",
                           .keys = "url liquibase.command.url",
                           .has_no_default = true},
};

const char *connecting_options(Judge *judge, Connecting family)
{
    return arena_concat(judge->arena,
                        words_join(judge->arena, families[family].options, SLOT_COUNT),
                        families[family].valued);
}

void connecting_read_options(Judge *judge, Connecting family, const Arguments *arguments,
                             Target *target)
{
    /* A connection string in the database's place overrides the other options. */
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        target_set(judge, target, slot, arguments_value(arguments, families[family].options[slot]));
}

static const char *first_variable(Judge *judge, const Family *family, const char *names)
{
    for (const char **name = arena_split(judge->arena, names, " "); *name; name++) {
        const char *value = shell_getenv(judge->shell, *name);
        if (!value && family->reads_dotenv)
            value = shell_dotenv(judge->shell, ".env", *name);
        if (value)
            return value;
    }
    return NULL;
}

static void fill_from_variables(Judge *judge, const Family *family, Slot slot, Target *target)
{
    if (!family->variables[slot] || target->slots[slot].text)
        return;
    const char *value = first_variable(judge, family, family->variables[slot]);
    /* What a missing .env might have set matters only where the call names no server itself. */
    if (value && text_is_unknown(value) && (guchar)*value == HOLE_ANY && slot > SLOT_HOST &&
        target->slots[SLOT_HOST].text && text_is_exact(target->slots[SLOT_HOST].text) &&
        slot != SLOT_DATABASE)
        return;
    Target fallback = {0};
    target_set(judge, &fallback, slot, value);
    target_fill(target, &fallback);
}

static void add_from_file(Judge *judge, const Family *family, const Arguments *arguments,
                          Target *target)
{
    const char *path = arguments_value(arguments, family->file_option);
    const char *text = shell_read_if_present(judge->shell, path ? path : family->file);
    const char *url = text ? settings_value(judge->arena, text, NULL, family->keys) : NULL;
    /* Whether the file or a variable wins is up to the project's own code, so both count. */
    if (url && !arguments_have(arguments, family->options[SLOT_DATABASE]))
        target_add_setting(judge, target, "dsn", url);
}

void connecting_complete(Judge *judge, Connecting which, const Arguments *arguments, Target *target)
{
    const Family *family = &families[which];
    fill_from_variables(judge, family, SLOT_NAME, target);
    if (family->resolve)
        family->resolve(judge, arguments, target);
    for (Slot slot = SLOT_HOST; slot < SLOT_COUNT; slot++)
        fill_from_variables(judge, family, slot, target);
    if (family->file)
        add_from_file(judge, family, arguments, target);
    if (family->has_no_default && target_is_empty(target))
        target_add_unresolved(judge, target, "<its own settings>");
}
