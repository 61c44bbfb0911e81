"""A table that loads on SQLite and PostgreSQL, and the queries that are timed on it."""
ORDERS = """
    CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, total REAL);
    INSERT INTO orders
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
    SELECT i, i % 997, 'completed', i % 500 + 0.25 FROM n;
    ANALYZE;
"""
ONE_ROW = "SELECT * FROM orders WHERE id = 77"
MANY_ROWS = "SELECT * FROM orders WHERE id <= 1000"
