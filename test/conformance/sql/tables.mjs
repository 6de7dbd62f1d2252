// The tables that expressions are tried on. Each has ordinary values, edge values and nulls.
export const NUMBERS = `VALUES
  (7, 2, 3000000000L, 2.5D, 0.5D, 12.345, 1.5F, 3Y),
  (-7, 3, -1L, -2.5D, -1D, -0.005, -0.1F, -128Y),
  (0, -2, 0L, 0D, 1D, 0.000, 0F, 0Y),
  (125, 40, 9007199254740993L, 1.005D, 1e-9D, 99.995, 1e10F, 15Y),
  (15, 1, 25L, 1234567.891D, 100D, -2.500, 2.675F, 1Y),
  (NULL, 5, NULL, NULL, 2D, NULL, NULL, NULL),
  (1, NULL, 5L, 1e-5D, NULL, 1.000, 1F, 2Y)
  AS t(i, j, l, x, y, d, f, b)`;

export const SPECIAL_DOUBLES = `VALUES
  (double('NaN')), (double('Infinity')), (double('-Infinity')), (-0.0D), (1.7976931348623157e308D), (4.9e-300D), (1e21D),
  (0.49999999999999994D), (NULL) AS t(x)`;

export const STRINGS = String.raw`VALUES
  ('hello world', 'o', 2),
  ('  Pad me  ', ' ', -3),
  ('', '', 0),
  ('Straße 火🔥é', '🔥', 9),
  ('a,b,,c.D-e_f', ',', 1),
  ('it\'s "q" \\ 50%', 'zz', 40),
  ('one\ttwo\nthree', NULL, -40),
  (NULL, 'a', 1),
  ('aaa', 'aa', NULL)
  AS t(s, p, n)`;

export const NUMERALS = `VALUES ('12'), (' 7 '), ('-0'), ('+5'), ('1.9'), ('1e3'), ('.5'), ('5.'), ('0x1F'), ('1_000'), ('1,000'), ('NaN'),
  ('-inf'), ('Infinity'), ('1.5d'), ('3000000000'), ('true'), ('Y'), ('no'), ('0'), (''), ('abc'), (NULL) AS t(s)`;

export const DATE_TEXTS = `VALUES ('2024-02-29'), ('2023-02-29'), ('2024-1-5'), ('2024-03'), ('2024'), (' 2024-01-31 '), ('2024-01-31 10:20'),
  ('2024-01-31T10:20:30.123456'), ('2024-01-31 10:20:30+05:30'), ('2024-01-31T10:20:30Z'), ('2024-01-31 10:20:30 Asia/Tokyo'),
  ('2024-01-31 24:00:00'), ('2024-01-31 1:2:3'), ('2024/01/31'), ('31-01-2024'), ('20240131'), (''), (NULL) AS t(s)`;

export const TIMES = `VALUES
  (DATE '2024-01-31', DATE '2024-02-29', TIMESTAMP '2024-03-10 09:30:15.123456', TIMESTAMP '2023-11-05 08:30:00', 1),
  (DATE '2024-02-29', DATE '2023-02-28', TIMESTAMP '2023-12-31 23:59:59.999', TIMESTAMP '2024-01-01 00:00:00', 12),
  (DATE '2021-01-03', DATE '2021-01-03', TIMESTAMP '1969-12-31 23:59:58.5', TIMESTAMP '1970-03-31 12:00:00', -13),
  (DATE '1900-03-01', DATE '2000-12-15', TIMESTAMP '2000-02-29 00:00:00', TIMESTAMP '2000-01-31 12:05:00', 0),
  (NULL, DATE '2024-01-01', NULL, TIMESTAMP '2024-01-01 00:00:00', 3),
  (DATE '2024-12-30', NULL, TIMESTAMP '2024-07-04 12:00:00', NULL, NULL)
  AS t(d, e, t, u, n)`;

export const COLLECTIONS = `VALUES
  (array(3, 1, 2, 1), array(1, 5), array('b', 'a'), map('a', 1, 'b', 2), named_struct('x', 1, 'y', 'p'), 1),
  (array(2, NULL, 2, NULL), array(NULL, 7), array('x', NULL, ''), map('a', NULL), named_struct('x', NULL, 'y', 'q'), 2),
  (array(), array(1), array(), map(), named_struct('x', 3, 'y', NULL), -1),
  (NULL, array(1), NULL, NULL, NULL, 1),
  (array(9), NULL, array('é'), map('z', 26), named_struct('x', 0, 'y', ''), NULL)
  AS t(a, b, w, m, s, n)`;

export const JSON_TEXTS = String.raw`VALUES
  ('{"a": 1, "b": {"c": [1, 2.50, "x"]}, "s": "q\\"é", "k.k": true}'), ('{"a": null, "b": {"c": []}, "s": 5}'), ('{"a": "7", "s": {"z": 1}}'),
  ('{"a": 1.5}'), ('[1, 2, {"a": 3}]'), ('{}'), ('{"a": 1'), (''), (NULL) AS t(j)`;

export const GROUPS = `VALUES
  (1, 'a', 10, 1.5D, 1.25, 'x', true), (2, 'a', 30, 2.5D, 2.50, 'y', false), (3, 'a', 10, NULL, NULL, NULL, NULL),
  (4, 'a', 55, -4D, 0.01, 'x', true), (5, 'b', 7, 3D, -9.99, 'z', true), (6, 'c', NULL, NULL, NULL, NULL, NULL),
  (7, NULL, 4, 1D, 3.00, 'k', false), (8, NULL, 4, 8D, 4.00, 'j', false)
  AS t(id, g, i, x, d, s, ok)`;
