"""The context file and dbt's manifest."""
import json

import pytest

from support.duckdb import create_duckdb

CONTEXT = """version: 1
tables:
  orders:
    description: One row for each checkout
    columns: {total: In cents}
  salaries: What we pay
terms:
  whale:
    description: A customer whose lifetime value is over 100 dollars
    synonyms: [big spender]
  headcount: {sql: SELECT count(*) FROM salaries}
  payroll: {sql: sum(amount), table: salaries}
metrics:
  lifetime value: {sql: sum(total) / 100, table: orders}
  margin: Nothing that was asked about
joins:
  - orders.status = customers.note
  - salaries.id = customers.id
verified:
  - question: How many orders were refunded?
    sql: SELECT count(*) FROM orders WHERE status LIKE 'ref%'
  - question: Where do customers live?
    sql: SELECT DISTINCT country FROM customers
  - question: How many salaries were refunded?
    sql: SELECT count(*) FROM salaries
"""


def prompt(sluice, question, *args):
    return sluice.run("ask", "--show-prompt", *args, question).stdout


@pytest.fixture
def context(sluice, shop):
    sluice.write("sluice.context.yaml", CONTEXT)


def test_descriptions_and_joins_are_shown_and_searched(sluice, context):
    text = prompt(sluice, "anything")
    assert "orders ( -- One row for each checkout" in text and "total INTEGER, -- In cents" in text
    assert "status TEXT REFERENCES customers(note)" in text
    assert sluice.json("schema", "--for", "checkouts")["tables"][0]["name"] == "orders"


def test_terms_come_with_the_terms_that_define_them(sluice, context):
    shown = sluice.json("schema", "--for", "Who are the big spenders?")
    assert [term["name"] for term in shown["terms"]] == ["whale", "lifetime value"]
    assert "sum(total) / 100" in prompt(sluice, "list whales")
    assert "<terms>\n" not in prompt(sluice, "count orders")


def test_verified_pairs_are_found_by_likeness(sluice, context):
    shown = sluice.json("schema", "--for", "number of refunded orders last month")
    assert [pair["question"] for pair in shown["verified"]] == ["How many orders were refunded?"]


def test_nothing_about_a_table_outside_the_allowlist_is_shown(sluice, context):
    question = "headcount and payroll: how many were refunded?"
    assert "salaries" not in prompt(sluice, question) and "pay\n" not in prompt(sluice, question)
    sluice.write("sluice.yaml", "database: shop.sqlite")
    assert prompt(sluice, question).count("salaries") == 5


def test_the_file_is_found_from_a_subfolder_and_as_windows_saves_it(sluice, shop):
    sluice.write("sluice.context.yaml", "\ufeff" + CONTEXT.replace("\n", "\r\n"))
    below = sluice.write("sub/x", "").parent
    assert "each checkout\n" in sluice.run("schema", cwd=below).stdout


@pytest.mark.parametrize("text, complaint", [
    ("term: {}", ':1: unknown key "term"'),
    ("version: 2", "version 1, not 2"),
    ("tables: [orders]", "tables"),
    ("terms:\n  churn:\n", ":2: 'churn' needs a description"),
    ("joins:\n  - orders.id\n", ":2: write a join as"),
    ("verified:\n  - question: q\n", ":2: a verified pair needs"),
])
def test_a_broken_file_names_its_line(sluice, shop, text, complaint):
    sluice.write("sluice.context.yaml", text)
    message = sluice.run("schema", status=2).stderr
    assert "sluice.context.yaml" in message and complaint in message


MANIFEST = {
    "nodes": {
        "model.shop.orders": {
            "resource_type": "model", "name": "orders", "alias": "fct_orders", "schema": "dbt_ada",
            "description": "Every checkout", "columns": {
                "buyer": {"description": "Who paid"},
                "shop": {"constraints": [{"type": "foreign_key", "to": "source('crm', 'stores')",
                                          "to_columns": ["code"]}]}}},
        "model.shop.people": {"resource_type": "model", "name": "people", "schema": "main"},
        "test.shop.relationships": {
            "resource_type": "test", "name": "r", "attached_node": "model.shop.orders",
            "test_metadata": {"name": "relationships", "kwargs": {
                "column_name": "buyer", "to": "ref('people')", "field": "id"}}},
        "test.shop.of_a_source": {
            "resource_type": "test", "name": "s", "column_name": "code",
            "depends_on": {"nodes": ["model.shop.people", "source.shop.crm.stores"]},
            "test_metadata": {"name": "relationships",
                              "kwargs": {"to": 'ref("shop", "people")', "field": "id"}}},
    },
    "sources": {
        "source.shop.crm.stores": {"resource_type": "source", "source_name": "crm",
                                   "name": "stores", "identifier": "t_stores", "schema": "main"},
        "source.shop.hr.people": {"resource_type": "source", "source_name": "hr", "name": "people",
                                  "schema": "hr", "description": "Another table altogether"},
    },
}


@pytest.mark.parametrize("path", ["target/manifest.json", "dbt/out.json"])
def test_dbt_gives_descriptions_and_relationships(sluice, path):
    create_duckdb(sluice.cwd / "d.duckdb", """CREATE TABLE fct_orders (buyer INT, shop INT);
        CREATE TABLE people (id INT); CREATE TABLE t_stores (code INT)""")
    sluice.write(path, json.dumps(MANIFEST))
    sluice.write("sluice.yaml", "database: d.duckdb\n" + (
        f"targets: {{catalog: {path}}}" if path.startswith("dbt") else ""))
    text = sluice.run("schema").stdout
    assert "fct_orders ( -- Every checkout" in text and "Another table" not in text
    assert "buyer INTEGER REFERENCES people(id), -- Who paid" in text
    assert "code INTEGER REFERENCES people(id)" in text
    assert "shop INTEGER REFERENCES t_stores(code)" in text
    sluice.write("sluice.context.yaml", "tables: {fct_orders: Ours wins}")
    assert "fct_orders ( -- Ours wins" in sluice.run("schema").stdout


def test_a_padded_markdown_table_is_not_clipped_to_its_padding(sluice, shop):
    rows = ["status", "-" * 300, "placed", "return_pending"]
    table = "\n".join(f"| {row:300} |" for row in rows)
    sluice.write("sluice.context.yaml", json.dumps({"tables": {"orders": {"description": table}}}))
    assert "| return_pending |" in sluice.run("schema").stdout
