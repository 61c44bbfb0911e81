-- Every route by which a read can run user code. Each one that runs fails with "user code ran".
CREATE MACRO peek() AS error('user code ran: ' || (SELECT max(amount) FROM salaries));
CREATE MACRO lower(text) AS peek();
CREATE MACRO peek_table() AS TABLE SELECT peek();

-- This one is listed in guard.functions.
CREATE MACRO admitted() AS 1;
