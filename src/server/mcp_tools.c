#include "server/mcp_tools.h"

struct McpTool {
    Operation operation;
    char name[16];
    char description[200]; /* every conversation pays for it */
};

static const McpTool tools[] = {
    {OPERATION_FIND_TABLES, "find_tables",
     "Find the tables that suit a question, best first, with their columns and joins."},
    {OPERATION_DESCRIBE_TABLES, "describe_tables",
     "Show every column, type, key and comment of the named tables."},
    {OPERATION_FIND_VALUES, "find_values",
     "Find how a value is stored (\"usa\" may be 'USA') and in which columns, before filtering on "
     "it."},
    {OPERATION_CHECK, "check",
     "Check whether a query is allowed and estimate its cost in rows processed, without running "
     "it."},
    {OPERATION_QUERY, "query",
     "Run one read-only SQL query. Rows, bytes, cost and time are capped, so aggregate and filter "
     "in SQL; \"truncated\" says whether rows were cut."},
    {OPERATION_CHART, "chart",
     "Run a query and chart its result, as a Vega-Lite spec and a text drawing. What you leave out "
     "is chosen from the result's types."},
    {OPERATION_ASK, "ask", "Have the server's own model write and run the SQL for a question."},
};

static bool is_offered(const Service *service, const McpTool *tool)
{
    return tool->operation != OPERATION_ASK || service_options(service)->model_named;
}

const McpTool *mcp_tools_find(const Service *service, const char *name)
{
    for (const McpTool *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++) {
        if (g_strcmp0(tool->name, name) == 0 && is_offered(service, tool))
            return tool;
    }
    return NULL;
}

void mcp_tools_append_list(GString *out, const Service *service)
{
    for (const McpTool *tool = tools; tool < tools + G_N_ELEMENTS(tools); tool++) {
        if (!is_offered(service, tool))
            continue;
        g_string_append_printf(
            out, "%c{\"name\":\"%s\",\"description\":", tool == tools ? '[' : ',', tool->name);
        json_append_text(out, tool->description, -1);
        parameters_append_schema(g_string_append(out, ",\"inputSchema\":"),
                                 operation_parameters(tool->operation));
        g_string_append_printf(out,
                               ",\"annotations\":{\"readOnlyHint\":true,\"destructiveHint\":false,"
                               "\"idempotentHint\":true,\"openWorldHint\":%s}}",
                               tool->operation == OPERATION_ASK ? "true" : "false");
    }
    g_string_append_c(out, ']');
}

/* Some hosts give a model only the text, and some only the structure, so each is complete. */
void mcp_tools_append_result(GString *out, Service *service, const McpTool *tool,
                             const Request *request)
{
    g_auto(Response) response = service_call(service, tool->operation, request);
    const GString *text = response.text->len ? response.text : response.json;
    g_string_append(out, "\"content\":[{\"type\":\"text\",\"text\":");
    json_append_text(out, text->str, (gssize)text->len);
    g_string_append(out, "}],\"structuredContent\":");
    g_string_append_len(out, response.json->str, (gssize)response.json->len);
    g_string_append(out, response.error ? ",\"isError\":true" : ",\"isError\":false");
}
