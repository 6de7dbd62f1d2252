"""A plain `udf`, which is called row by row.

In Spark the JVM fits each result to the declared type: a whole number wraps, anything can be a string, and any other
value of the wrong type is null. The same is done here.
"""

import array
import datetime
import math
import pickle
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.conversion import ArrowTableToRowsConversion
from pyspark.sql.pandas.types import from_arrow_type, to_arrow_type
from pyspark.util import fail_on_stopiteration

SEQUENCES = (list, tuple, array.array)
BYTES = (bytes, bytearray)
TIMES = (datetime.date, datetime.time, datetime.timedelta)
KNOWN_TO_SPARK = (type(None), int, float, complex, str, Decimal, dict, set, *SEQUENCES, *BYTES, *TIMES)


def null(value):
    if not isinstance(value, KNOWN_TO_SPARK):
        raise TypeError(f"A udf cannot give a {type(value)}. Make it a plain value, as with int(x) or x.tolist().")


def double_text(number):
    if not math.isfinite(number):
        return repr(number).replace("nan", "NaN").replace("inf", "Infinity")
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, exponent = f"{Decimal(repr(number)).normalize():E}".split("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


def java_text(value):
    """Where Java would print an address or a calendar's fields, as for a tuple or a date, this is Python's text."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, float):
        return double_text(float(value))
    if isinstance(value, (list, set)):
        return "[" + ", ".join(map(java_text, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{java_text(key)}={java_text(item)}" for key, item in value.items()) + "}"
    return null(value) or str(value)


def whole_fitter(bits):
    half = 1 << (bits - 1)

    def fit(value):
        if type(value) is int and -half <= value < half:
            return value
        if isinstance(value, int) and not isinstance(value, bool) and -(2**63) <= value < 2**63:
            return (value + half) % (2 * half) - half
        return null(value)

    return fit


def decimal_fitter(kind):
    unit, context = Decimal(1).scaleb(-kind.scale), Context(kind.precision, ROUND_HALF_UP)

    def fit(value):
        try:
            return value.quantize(unit, context=context) if isinstance(value, Decimal) else null(value)
        except InvalidOperation:
            raise ArithmeticError(f"The udf gave {value}, which a {kind.simpleString()} cannot hold.") from None

    return fit


def struct_fitter(kind):
    fitters = [fitter(field.dataType) for field in kind]

    def fit(value):
        if not isinstance(value, tuple):
            return null(value)
        if len(value) != len(fitters):
            raise ValueError(f"The udf gave {len(value)} values for the {len(fitters)} of {kind.simpleString()}.")
        return tuple(fit_field(part) for fit_field, part in zip(fitters, value))

    return fit


def fitter(kind):
    """Takes what `kind.toInternal` gives, in which dates, times and intervals are whole numbers."""
    if isinstance(kind, types.StringType):
        return lambda value: value if value is None or isinstance(value, str) else java_text(value)
    if isinstance(kind, types.BooleanType):
        return lambda value: value if isinstance(value, bool) else null(value)
    if isinstance(kind, (types.FloatType, types.DoubleType)):
        return lambda value: value if isinstance(value, float) else null(value)
    if isinstance(kind, types.BinaryType):
        return lambda value: value if isinstance(value, (str, *BYTES)) else null(value)
    if isinstance(kind, types.DecimalType):
        return decimal_fitter(kind)
    if isinstance(kind, types.StructType):
        return struct_fitter(kind)
    if isinstance(kind, types.ArrayType):
        fit = fitter(kind.elementType)
        return lambda value: list(map(fit, value)) if isinstance(value, SEQUENCES) else null(value)
    if isinstance(kind, types.MapType):
        key, item = fitter(kind.keyType), fitter(kind.valueType)
        return lambda value: [(key(k), item(v)) for k, v in value.items()] if isinstance(value, dict) else null(value)
    return null if isinstance(kind, types.NullType) else whole_fitter(to_arrow_type(kind).bit_width)


def plain_udf(command, schema, names, conf):
    """Gives a function from a batch of arguments to an array of results. The named arguments come last."""
    function, returns = pickle.loads(command)
    function = fail_on_stopiteration(function)
    keywords = [name for name in names if name]
    placed = len(names) - len(keywords)
    as_bytes = conf["spark.sql.execution.pyspark.binaryAsBytes"].lower() == "true"
    converters = [
        ArrowTableToRowsConversion._create_converter(
            from_arrow_type(kind, prefer_timestamp_ntz=True), none_on_identity=True, binary_as_bytes=as_bytes
        )
        for kind in schema.types
    ]
    fit, arrow_type = fitter(returns), to_arrow_type(returns)

    def with_keywords(*values):
        return function(*values[:placed], **dict(zip(keywords, values[placed:])))

    def apply(batch):
        lists = [column.to_pylist() for column in batch.columns]
        columns = [map(convert, values) if convert else values for convert, values in zip(converters, lists)]
        if columns:
            results = map(with_keywords if keywords else function, *columns)
        else:
            results = (function() for _ in range(len(batch)))
        if returns.needConversion():
            results = map(returns.toInternal, results)
        return pa.array(list(map(fit, results)), arrow_type)

    return apply
