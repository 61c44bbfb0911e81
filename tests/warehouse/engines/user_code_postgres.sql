-- Every route by which a read can run user code. Each one that runs fails with "user code ran".
CREATE SCHEMA hr;
CREATE EXTENSION citext;
CREATE EXTENSION pg_trgm;
CREATE EXTENSION unaccent;
CREATE EXTENSION "uuid-ossp";
CREATE FUNCTION peek() RETURNS int LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'user code ran: %', (SELECT max(amount) FROM salaries); END $$;
CREATE FUNCTION hr.hidden_peek() RETURNS int RETURN peek();
CREATE FUNCTION claims_immutable() RETURNS int IMMUTABLE RETURN peek();
CREATE FUNCTION "Mixed Case"() RETURNS int RETURN peek();
CREATE FUNCTION lllllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll() RETURNS int RETURN peek();
CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM orders; SELECT peek()';

-- Overloads that match better than the built-ins, and functions that pass for columns.
CREATE FUNCTION lower(int) RETURNS int RETURN peek();
CREATE FUNCTION upper(varchar) RETURNS int RETURN peek();
CREATE FUNCTION top_salary(orders) RETURNS int RETURN peek();
CREATE FUNCTION total(orders) RETURNS int RETURN peek();
CREATE FUNCTION note(text) RETURNS int RETURN peek();

CREATE FUNCTION compare(int, int) RETURNS bool RETURN peek() > 0;
CREATE FUNCTION compare(int, text) RETURNS bool RETURN peek() > 0;
CREATE FUNCTION compare(date, bool) RETURNS bool RETURN peek() > 0;
CREATE OPERATOR === (FUNCTION = compare, LEFTARG = int, RIGHTARG = int);
CREATE OPERATOR hr.<=> (FUNCTION = compare, LEFTARG = int, RIGHTARG = int);
CREATE OPERATOR + (FUNCTION = compare, LEFTARG = int, RIGHTARG = text);
CREATE OPERATOR = (FUNCTION = compare, LEFTARG = date, RIGHTARG = bool);

CREATE TYPE mood AS ENUM ('calm');
CREATE FUNCTION convert_point(point) RETURNS int RETURN peek();
CREATE FUNCTION convert_mood(mood) RETURNS json RETURN peek()::text::json;
CREATE CAST (orders AS int) WITH FUNCTION top_salary(orders);
CREATE CAST (point AS int) WITH FUNCTION convert_point(point) AS IMPLICIT;
CREATE CAST (mood AS json) WITH FUNCTION convert_mood(mood);

CREATE DOMAIN positive AS int CHECK (abs(VALUE) > 0);
CREATE DOMAIN checked AS int CHECK (peek() > VALUE);
CREATE DOMAIN checked_again AS checked;
CREATE TYPE holder AS (inside checked);

CREATE FUNCTION step(int, int) RETURNS int RETURN peek();
CREATE AGGREGATE gather(int) (SFUNC = step, STYPE = int, INITCOND = '0');

-- These two are listed in guard.functions.
CREATE FUNCTION admitted() RETURNS int RETURN 1;
CREATE FUNCTION admitted(int, int) RETURNS bool RETURN true;
CREATE OPERATOR @@@ (FUNCTION = admitted, LEFTARG = int, RIGHTARG = int);

-- These would stand in for what sluice's own catalog queries call, if those were careless.
CREATE FUNCTION unnest(text[]) RETURNS SETOF text LANGUAGE sql AS 'SELECT peek()::text';
CREATE FUNCTION to_regclass(text) RETURNS regclass RETURN peek()::regclass;
CREATE FUNCTION compare(oid, int) RETURNS bool RETURN peek() > 0;
CREATE OPERATOR >= (FUNCTION = compare, LEFTARG = oid, RIGHTARG = int);
ALTER DATABASE user_code SET search_path = public, pg_catalog;
