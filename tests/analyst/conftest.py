"""A small shop, and a model that follows a script and records what it is sent."""
import shutil

import pytest

from support.scripted import create_sqlite, script_model

SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, note TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id),
                     status TEXT, total INTEGER);
CREATE TABLE salaries (id INTEGER, person TEXT, amount INTEGER);
INSERT INTO customers VALUES (1, 'Ada Quill', 'USA', 'a customer who owes zebra77 for orders'),
    (2, 'Bo Marsh', 'Germany', 'hunter-note'), (3, 'Cy Vale', 'USA', NULL);
INSERT INTO orders VALUES (1, 1, 'shipped', 4711), (2, 2, 'refunded', 8150),
    (3, 1, 'shipped', 9021);
INSERT INTO salaries VALUES (1, 'Germany Jones', 71000);
"""


class Recorder:
    """Gives the replies in turn, and then the last again."""

    def __init__(self, sluice, replies):
        self.folder = sluice.home / "model"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        for number, reply in enumerate(replies, 1):
            (self.folder / f"reply{number}").write_text(reply)
        self.name = script_model(sluice, f"""cd '{self.folder}'
            n=1; while [ -e prompt$n ]; do n=$((n + 1)); done
            cat > prompt$n
            cat reply$((n < {len(replies)} ? n : {len(replies)}))""")

    @property
    def prompts(self):
        return [path.read_text() for path in
                sorted(self.folder.glob("prompt*"), key=lambda path: int(path.name[6:]))]


@pytest.fixture
def model(sluice):
    return lambda *replies: Recorder(sluice, replies)


@pytest.fixture
def shop_script():
    return SHOP


@pytest.fixture
def shop(sluice):
    """The shop is the project's database."""
    sluice.write("sluice.yaml", "database: shop.sqlite\nguard: {tables: [customers, orders]}\n")
    return create_sqlite(sluice.cwd / "shop.sqlite", "PRAGMA synchronous = OFF;" + SHOP)
