SELECT count(*) - count(hours_to_close) FROM tickets
SELECT team, count(hours_to_close) FROM tickets GROUP BY team
UPDATE tickets SET hours_to_close = 0 WHERE team = 'billing'
