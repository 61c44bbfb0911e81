/* Built under ThreadSanitizer. Threads share a policy and a log, and each has its own warehouse.
 * Arguments: the log, and then a database for each thread. `--race` proves that races are seen. */
#include <sluice.h>

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>

enum { ROUNDS = 5, MAX_THREADS = 8 };

typedef struct {
    pthread_t thread;
    const char *database; /* NULL to race instead */
    const char *audit_log;
    sluice_policy *policy;
} Worker;

static volatile int raced;

static void expect(sluice_result *result, sluice_status status, const char *in_json)
{
    const char *json = sluice_result_json(result);
    if (result->status != status || !strstr(json, in_json))
        g_error("expected %s in %s", in_json, json);
    sluice_result_free(result);
}

static const char *model(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const sluice_message *messages,
                         G_GNUC_UNUSED size_t count)
{
    return "SELECT name FROM customers WHERE country = 'USA'";
}

static void *work(void *data)
{
    const Worker *worker = data;
    if (!worker->database) {
        raced++;
        return NULL;
    }
    sluice_warehouse *warehouse =
        sluice_open(worker->database, worker->policy, worker->audit_log, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        expect(sluice_check("SELECT * FROM pay", "postgres", worker->policy), SLUICE_REFUSED,
               "pay");
        expect(sluice_query(warehouse, "SELECT count(*) FROM orders"), SLUICE_OK, "[[4]]");
        expect(sluice_query(warehouse, "DROP TABLE orders"), SLUICE_REFUSED, "not_a_query");
        expect(sluice_ask(warehouse, "Which customers are in the usa?", model, NULL), SLUICE_OK,
               "Ada");
        expect(sluice_judge("Bash", "{\"command\":\"psql -c 'TRUNCATE t'\"}", "/", NULL),
               SLUICE_REFUSED, "destructive");
    }
    sluice_close(warehouse);
    return NULL;
}

int main(int argc, char **argv)
{
    bool race = g_str_equal(argv[1], "--race");
    int count = race ? MAX_THREADS : MIN(argc - 2, MAX_THREADS);
    sluice_policy *policy = sluice_policy_parse("guard: {tables: [orders, customers]}", NULL);
    Worker workers[MAX_THREADS];
    for (int i = 0; i < count; i++) {
        workers[i] = (Worker){.database = race ? NULL : argv[i + 2], argv[1], policy};
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    }
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    sluice_policy_free(policy);
    return 0;
}
