-- Every route by which a read can run user code. Each one that runs fails with "user code ran".
CREATE SCHEMA hr_code;
DELIMITER //
CREATE FUNCTION peek() RETURNS int BEGIN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'user code ran';
    RETURN (SELECT max(amount) FROM salaries);
END //
CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM order_items WHERE peek(); RETURN 1; END //
DELIMITER ;
CREATE FUNCTION hr_code.hidden_peek() RETURNS int RETURN user_code.peek();
CREATE FUNCTION `sum`(n int) RETURNS int RETURN peek();
CREATE FUNCTION `lower`(t text) RETURNS int RETURN peek();

-- This one is listed in guard.functions.
CREATE FUNCTION admitted() RETURNS int RETURN 1;
