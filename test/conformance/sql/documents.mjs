// JSON, variants, XML and CSV in a column, in the lists of expressions.mjs.

const ORDERS = String.raw`VALUES ('{"id":7,"day":"31/01/2024","tags":["a","b"],"price":2.50}'), ('{\'id\':8,\'day\':\'01/02/2024\'}'),
  ('{"id":1,"id":2,"tags":[1,{"x":1.50}]}'), ('{"id":3} and more'), ('{id:4}'), ('{"id":05}'), ('{"id":"6","day":"soon"}'), ('{"id":'), (''), (NULL) AS t(s)`;

const VARIANTS = `(SELECT parse_json(s) AS v FROM VALUES ('{"z":[1,2.50,"3",null],"a":{"on":true,"day":"2024-02-29"},"n":12}'),
  ('[{"n":1},{"n":1.25,"m":"x"}]'), ('"7"'), ('1.0'), ('-2.75'), ('1e3'), ('12345678901234567890123'), ('true'), ('null'), ('{}'), (NULL) AS t(s))`;

const BOOKS = `VALUES ('<book id="1"><title> Tea &amp; cake </title><pages>120</pages><tag>a</tag><tag>b</tag><price unit="EUR">9.5</price></book>'),
  ('<book><title/><pages>3</pages><tag><![CDATA[<c>]]></tag></book>'), ('<book xmlns="urn:x" id="2"><pages>7</pages></book>'), (NULL) AS t(s)`;

export const ANSWERED = [
  [
    "paths into JSON",
    `VALUES ('{"a":[null,{"b":[1,2]},{"b":[3]},{"b":null}],"n":12345678.5,"s":"1e5"}', '$.a[*].b'), ('{"a":[[1,[2]],["x"]],"n":{"m":0.00001}}', '$.n'),
      ('{"a":[{"b":"x"}]}', 'a'), ('2024-01-05', '$'), ('null', '$'), (NULL, NULL) AS t(s, p)`,
    `get_json_object(s, p); get_json_object(s, '$.a[*].b'); get_json_object(s, '$.a[*].b[*]'); get_json_object(s, '$.a[*][*]'); get_json_object(s, '$.a[1].b[*]')
    get_json_object(s, '$.a[0][*]'); get_json_object(s, '$.a[0]'); get_json_object(s, '$.n'); get_json_object(s, '$.s'); get_json_object(s, '$'); to_json(try_parse_json(s))
    to_json(from_json(s, 'a array<struct<b:string>>, s string'), map('pretty', 'true')) AS pretty; to_csv(struct(p, 1), map('quoteAll', 'true'))`,
  ],
  [
    "JSON with options",
    ORDERS,
    `from_json(s, 'id int, day date', map('dateFormat', 'dd/MM/yyyy')); from_json(s, 'id int, tags array<string>, price decimal(5,2)')
    from_json(s, 'id int', map('allowUnquotedFieldNames', 'true', 'allowNumericLeadingZeros', 'true'))
    from_json(s, 'id int', map('allowSingleQuotes', 'false')); from_json(s, 'id int, _corrupt_record string')
    from_json(s, 'id int, bad string', map('columnNameOfCorruptRecord', 'bad')); from_json(s, schema_of_json('{"id":1}'))
    to_json(from_json(s, 'tags variant')); get_json_object(s, '$.day'); get_json_object(s, '$.id')`,
  ],
  [
    "writing JSON with options, and schemas of samples",
    "VALUES (TIMESTAMP '2024-07-01 22:30:00', DATE '2024-01-31', int(NULL)) AS v(t, d, n)",
    `to_json(struct(t, d, n), map('timestampFormat', 'HH:mm', 'dateFormat', 'd MMM', 'ignoreNullFields', 'false'))
    to_json(struct(t), map('timeZone', 'Asia/Tokyo')); from_json('{"t":"2024-01-01 09:00"}', 't timestamp', map('timeZone', 'Asia/Tokyo'))
    schema_of_json('{"b":[1,2.5],"a b":{"c":null,"d":true}}'); schema_of_json('[[1],[]]'); schema_of_json('{"p":1.25}', map('prefersDecimal', 'true'))
    schema_of_csv('1,x,2.5,true,2024-01-31,,12345678901'); schema_of_csv('1|"a|b"', map('sep', '|')); from_csv('2,b', schema_of_csv('1,a'))`,
  ],
  [
    "variants",
    VARIANTS,
    `to_json(v); string(v); schema_of_variant(v); is_variant_null(v); variant_get(v, '$.n', 'int'); variant_get(v, '$.z', 'array<double>')
    to_json(variant_get(v, '$.z[3]')); try_variant_get(v, '$', 'int'); try_variant_get(v, '$', 'decimal(6,1)'); try_variant_get(v, '$', 'boolean')
    try_variant_get(v, '$.a', 'struct<on:int,day:date,x:string>'); try_variant_get(v, '$.a', 'map<string,boolean>'); try_variant_get(v, '$[1]["m"]', 'string')
    v:a.day::date AS day; v:z[1]::string AS second; v:['n']::long AS n; to_json(struct(v))`,
  ],
  [
    "making variants",
    "VALUES (1.50, 2.5D, DATE '2024-01-31', TIMESTAMP '2024-01-31 10:00:00.5', 'a\"b') AS v(n, x, d, t, s)",
    `to_json(to_variant_object(struct(n, x, d, t, s))); schema_of_variant(to_variant_object(struct(n, x, d, t, s))); to_json(to_variant_object(map(s, array(x, NULL))))
    CAST(CAST(t AS VARIANT) AS DATE); CAST(CAST(t AS VARIANT) AS STRING); CAST(CAST(x AS VARIANT) AS INT); to_json(CAST(binary(s) AS VARIANT))
    try_parse_json(s) IS NULL; try_parse_json('{"a":1,"a":2}') IS NULL`,
  ],
  [
    "the schema of many variants",
    VARIANTS,
    "schema_of_variant_agg(v); schema_of_variant_agg(v:n) AS n; schema_of_variant_agg(v:a) AS a",
  ],
  [
    "the members of variants",
    `${VARIANTS}, LATERAL variant_explode(v) WHERE pos < 2 ORDER BY 1, 2, 3`,
    "pos; key; to_json(value)",
  ],
  ["the members of an empty variant", "variant_explode_outer(parse_json('[5]'))", "pos; key; to_json(value)"],
  [
    "XML",
    BOOKS,
    `from_xml(s, '_id int, title string, pages int, tag array<string>, price struct<_unit:string,_VALUE:double>')
    from_xml(s, 'at_id int, pages long', map('attributePrefix', 'at_')); to_xml(from_xml(s, '_id int, pages int, tag array<string>'))
    xpath(s, 'book/tag/text()'); xpath_string(s, '//title'); xpath_boolean(s, 'book/pages > 100'); xpath_int(s, 'book/price'); xpath_long(s, 'count(//tag)')
    xpath_short(s, 'book/@id'); xpath_double(s, 'book/price * 2'); xpath_float(s, 'book/pages'); xpath_number(s, 'sum(//pages)')`,
  ],
  [
    "the schema of XML, and writing it",
    "VALUES ('a<b', DATE '2024-01-31') AS v(s, d)",
    `schema_of_xml('<r k="1"><b>1</b><b>2.5</b><a u="x">true</a><c><d>2024-01-31</d></c><e/></r>'); from_xml('<r><a>', 'a int, _corrupt_record string')
    to_xml(named_struct('s', s, 'in', named_struct('_k', 1, 'd', d), 'm', map('x', 1.5)), map('dateFormat', 'dd/MM'))`,
  ],
];

export const REFUSED = [
  [
    "documents",
    'VALUES (\'{"a":"x"}\') AS t(s)',
    `from_json(s, 'a int', map('mode', 'FAILFAST')); from_json(s, 'a int', map('mode', 'DROPMALFORMED')); schema_of_json(s); parse_json('{')
    variant_get(parse_json(s), '$.a', 'int'); variant_get(parse_json(s), 'a'); parse_json(s) = parse_json(s); xpath_string(s, 'a'); xpath('<a/>', 'a[')
    from_xml('<r><a>x</a></r>', 'a int', map('mode', 'FAILFAST'))`,
  ],
];
