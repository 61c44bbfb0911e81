"""Each server's conventions for connecting, what happens when a connection fails, and roles."""
import socket
from urllib.parse import quote

import pytest

from support.engines import SERVERS, on
from support.servers import free_port, self_signed, wait_until

SCHEMES = ("postgresql", "mysql", "trino")
SLOW = "SELECT sum((a.id + b.id + c.id) % 7) AS dropped FROM big a, big b, orders c"


def connects(sluice, url, **env):
    done = sluice.run("query", "--db", url, "SELECT count(*) FROM orders", env=env, status=None)
    assert done.returncode in (0, 2)
    return done.returncode == 0


def private_file(path, text):
    path.write_text(text)
    path.chmod(0o600)


@on("postgres")
def test_postgres_conventions(engine, sluice):
    server, database = engine.server, engine.database
    bare = f"postgres://postgres@127.0.0.1:{server.port}/{database}"
    assert connects(sluice, server.tcp_url(database))
    assert not connects(sluice, bare)
    assert connects(sluice, "postgresql://", PGHOST="127.0.0.1", PGPORT=str(server.port),
                    PGUSER="postgres", PGPASSWORD=server.password, PGDATABASE=database)
    private_file(sluice.home / ".pgpass", f"*:*:*:postgres:{server.password}\n")
    assert connects(sluice, bare)
    private_file(sluice.home / ".pg_service.conf",
                 f"[shop]\nhost=localhost\nport={server.port}\nuser=postgres\ndbname={database}\n")
    assert connects(sluice, "postgresql://?service=shop")
    verified = "postgresql://?service=shop&sslmode=verify-full&sslrootcert="
    assert connects(sluice, f"{verified}{server.certificate}")
    assert not connects(sluice, f"{verified}{self_signed(sluice.cwd)[0]}")


@on("mysql")
def test_mysql_conventions(engine, sluice):
    server, database = engine.server, engine.database
    bare = f"mysql://root@localhost:{server.port}/{database}"
    assert connects(sluice, server.tcp_url(database).replace("mysql:", "mariadb:"))
    assert not connects(sluice, bare)
    assert connects(sluice, bare, MYSQL_PWD=server.password)
    private_file(sluice.home / ".my.cnf", f"[client]\nhost=127.0.0.1\nport={server.port}\n"
                                          f"user=root\npassword={server.password}\n")
    assert connects(sluice, f"mysql:///{database}")
    assert connects(sluice, f"{bare}?ssl-mode=VERIFY_IDENTITY&ssl-ca={server.certificate}")
    assert not connects(sluice, f"{bare}?ssl-ca={self_signed(sluice.cwd)[0]}")
    assert not connects(sluice, f"{bare}?ssl-mode=VERIFY_IDENTITY")
    misspelt = sluice.run("query", "--db", f"{bare}?sslmode=REQUIRED", "SELECT 1", status=2)
    assert "unknown parameter sslmode" in misspelt.stderr


@on("postgres", "mysql")
def test_settings_that_change_how_text_is_read_are_pinned(engine, probe, tmp_path):
    if engine.name == "postgres":
        options = "-cstandard_conforming_strings=off -cDateStyle=German -cextra_float_digits=-3"
        url = f"{engine.db}&client_encoding=SJIS&options={quote(options)}"
        sql = r"SELECT 'é\', ', amount FROM salaries --', DATE '2024-01-31', 0.1::float8 + 0.2"
    else:
        url = engine.db
        private_file(tmp_path / ".my.cnf", """[client]\nmulti-statements\nlocal-infile=1
            default-character-set=gbk
            init-command=SET sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_select_limit = 0\n""")
        sql = r"""SELECT "é\\", ', amount FROM salaries --', DATE '2024-01-31', 0.1e0 + 0.2"""
    with probe(url) as session:
        assert session.rows(sql) == [
            ["é\\", ", amount FROM salaries --", "2024-01-31", "0.30000000000000004"]]
        assert "error" in session.ask(unguarded="SELECT 1; SELECT 2")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_password_is_shown_or_logged(sluice, scheme):
    place = f"127.0.0.1:{free_port()}"
    for password in ("QQ", "QQ@QQ", "QQ/QQ", "QQ?QQ", "QQ%QQ", "QQ#QQ", "QQ QQ", "QQ:QQ", "[QQ"):
        for url in (f"{scheme}://me:{password}@{place}/db",
                    f"{scheme}://{place}/?password={password}"):
            done = sluice.run("query", "--db", url, "SELECT 1", status=2)
            assert done.stderr and "QQ" not in (done.stdout + done.stderr).upper(), url


@on("postgres", "mysql")
def test_the_audit_log_holds_no_password(engine, sluice):
    assert connects(sluice, engine.server.tcp_url(engine.database))
    logged = "".join(path.read_text() for path in sluice.home.rglob("*") if path.is_file())
    assert "FROM orders" in logged and engine.server.password not in logged


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_server_that_stalls_runs_into_the_timeout(sluice, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://me@127.0.0.1:{silent.getsockname()[1]}/db"
        done = sluice.run("query", "--db", url, "--timeout=0.1", "SELECT 1", status=2)
    assert "timeout" in done.stderr


@on("postgres", "mysql")
def test_a_dropped_connection_is_an_error_and_the_next_query_reconnects(engine, probe):
    with probe(engine.db) as session:
        session.send(query=SLOW)
        assert wait_until(lambda: engine.is_running(SLOW), 20)
        engine.drop_connections()
        assert "lost the connection" in session.receive()["error"]
        assert session.rows("SELECT count(*) FROM orders") == [["4"]]
        engine.drop_connections()
        assert session.rows("SELECT count(*) FROM orders") == [["4"]]


@on("postgres")
def test_prepared_statements_that_vanish_as_behind_a_pooler(engine, probe, tmp_path):
    engine.sql("""CREATE FUNCTION forget() RETURNS int LANGUAGE plpgsql
        AS $$ BEGIN EXECUTE 'DEALLOCATE ALL'; RETURN 1; END $$""")
    (tmp_path / "sluice.yaml").write_text("guard: {functions: [forget]}")
    with probe(engine.db) as session:
        assert [session.rows("SELECT forget()") for _ in range(3)] == [[["1"]]] * 3


@on("postgres", "mysql")
def test_a_cap_and_a_timeout_over_tls(engine, sluice):
    url = engine.server.tcp_url(engine.database)
    url += "?sslmode=require" if engine.name == "postgres" else "?ssl-mode=REQUIRED"
    result = sluice.json("query", "--db", url, "--max-rows=20000", "SELECT 1 FROM big a, big b")
    assert result["truncated"]
    assert "timeout" in sluice.run("query", "--db", url, "--timeout=0.2", SLOW, status=2).stderr


@on("postgres")
def test_no_transaction_is_left_open(engine, probe):
    with probe(engine.db, "orders") as session:
        for sql in ("SELECT * FROM orders", "SELECT * FROM salaries", "SELECT 1 / 0"):
            session.ask(query=sql)
            assert wait_until(lambda: "transaction" not in engine.sql(
                "SELECT state FROM pg_stat_activity WHERE datname = current_database()"), 5)


@on("postgres", "mysql")
def test_the_printed_statements_make_a_role_that_reads_and_cannot_write(engine, probe):
    with probe(engine.db) as session:
        role = session.ask(role="")
    assert role["can_write"] and role["evidence"]
    engine.sql(role["remedy"].replace("choose one", "chosen"))
    url = engine.server.tcp_url(engine.database)
    url = f"{url.split('//')[0]}//sluice_reader:chosen@{url.split('@')[1]}"
    with probe(url) as session:
        role = session.ask(role="")
        assert (role["name"].split("@")[0], role["can_write"]) == ("sluice_reader", False)
        assert session.rows("SELECT count(*), lower('A') FROM orders") == [["4", "a"]]
        assert "orders" in session.ask(schema="")
    engine.sql("GRANT UPDATE (note) ON orders TO sluice_reader")
    with probe(url) as session:
        assert session.ask(role="")["can_write"]


@on(*SERVERS)
def test_doctor_says_that_a_superuser_can_write(engine, sluice):
    before = engine.contents()
    assert "sluice_reader" in sluice.run("doctor", "--db", engine.db, status=None).stdout
    assert engine.contents() == before
