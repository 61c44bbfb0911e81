"""The seeded shop, read back by DuckDB itself."""
import signal

import pytest

from support.duckdb import Duck
from support.program import Sluice
from support.servers import wait_until

TABLES = ["customers", "products", "orders", "order_items"]


def digest(path):
    rows = " UNION ALL ".join(f"SELECT t::VARCHAR FROM {table} t" for table in TABLES)
    with Duck(path) as duck:
        return duck.run(f"SELECT md5(string_agg(r, '|' ORDER BY r)) FROM ({rows}) u(r)")[0][0]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    sluice = Sluice(tmp_path_factory.mktemp("seed"))
    sluice.run("seed", "shop.duckdb")
    with Duck(sluice.cwd / "shop.duckdb") as duck:
        yield duck


@pytest.mark.parametrize("claim", [
    "count(*) = 6000 AND year(min(order_date)) = 2023 AND year(max(order_date)) = 2025 FROM orders",
    "bool_and(total = (SELECT sum(quantity * unit_price) FROM order_items WHERE order_id = id))"
    " FROM orders",
    "bool_and(order_date >= signup_date) FROM orders JOIN customers c ON c.id = customer_id",
    "bool_and(order_date < discontinued_on) FROM order_items JOIN orders o ON o.id = order_id"
    " JOIN products p ON p.id = product_id",
    "bool_and((status = 'refunded') = (refund_reason IS NOT NULL)) AND count(refund_reason) > 100"
    " FROM orders",
    "count(*) = count(DISTINCT (order_id, product_id)) FROM order_items",
    "count(*) = count(DISTINCT name) AND count(email) < count(*) AND bool_and(referrer_id < id)"
    " FROM customers",
    "count(*) FILTER (month(order_date) = 12) > 2 * count(*) FILTER (month(order_date) = 2)"
    " FROM orders",
    "max(n) > 8 * median(n) FROM (SELECT count(*) AS n FROM orders GROUP BY customer_id)",
    "count(*) = 3 FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY'",
    "count(*) = 3 FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'",
    "count(comment) = 4 FROM duckdb_tables()",
])
def test_the_shop_is_believable(shop, claim):
    assert shop.run(f"SELECT {claim}") == [["true"]]


def test_a_seed_gives_the_same_rows_on_any_machine(sluice):
    """If the rows are meant to change, raise SHOP_VERSION along with this digest."""
    sluice.run("seed", "a.duckdb", env={"TZ": "Pacific/Kiritimati", "LC_ALL": "C"})
    sluice.run("seed", "b.duckdb", "--seed", 7)
    assert digest(sluice.cwd / "a.duckdb") == "c01baaa8f99c972c022e7709d2272eac"
    assert digest(sluice.cwd / "b.duckdb") != digest(sluice.cwd / "a.duckdb")


def test_the_file_has_the_storage_version_of_duckdb_1_0(sluice):
    sluice.run("seed", "shop.duckdb")
    assert (sluice.cwd / "shop.duckdb").read_bytes()[8:20] == b"DUCK" + (64).to_bytes(8, "little")


def test_scale_multiplies_the_rows(sluice):
    assert sluice.json("seed", "shop.duckdb", "--scale", 3)["scale"] == 3
    with Duck(sluice.cwd / "shop.duckdb") as duck:
        assert duck.run("SELECT count(*), (SELECT count(*) FROM customers) FROM orders") == [
            ["18000", "3600"]]


def test_a_file_is_never_replaced(sluice):
    path = sluice.write("shop.duckdb", "mine")
    assert "exists" in sluice.run("seed", path, status=2).stderr
    assert path.read_text() == "mine"


@pytest.mark.parametrize("args", [["s.duckdb", "--scale", 0], ["s.duckdb", "--scale", 100001],
                                  ["s.duckdb", "--seed", "1e30"], ["missing/s.duckdb"]])
def test_bad_arguments_create_nothing(sluice, args):
    assert sluice.run("seed", *args, status=2).stderr
    assert not list(sluice.cwd.iterdir())


def test_an_interrupted_seed_leaves_nothing(sluice):
    with sluice.start("seed", "big.duckdb", "--scale", 100000) as process:
        started = wait_until(lambda: any(sluice.cwd.iterdir()), 30)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 2 and started
    assert not list(sluice.cwd.iterdir())
