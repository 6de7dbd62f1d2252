-- The same join on an even key and on a skewed one.

SELECT country, count(*) AS visits, sum(seconds * score) AS weight, max(page) AS page, max(name) AS name
FROM visits JOIN users ON even_user = id GROUP BY country ORDER BY country;

SELECT country, count(*) AS visits, sum(seconds * score) AS weight, max(page) AS page, max(name) AS name
FROM visits JOIN users ON skewed_user = id GROUP BY country ORDER BY country;
