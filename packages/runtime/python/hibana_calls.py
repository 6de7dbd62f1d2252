"""Runs a function over a partition's tables.

Every kind but the plain `udf` goes through PySpark's own worker code, so its conversions and checks are Spark's. This
file lays the columns out as the JVM would, and takes the results apart again.
"""

import io
from itertools import chain, groupby

import pyarrow as pa
from hibana_plain import plain_udf
from pyspark import worker
from pyspark.serializers import write_int, write_with_length
from pyspark.sql.pandas.serializers import ArrowStreamSerializer
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.taskcontext import TaskContext
from pyspark.util import PythonEvalType as Kind

ITERATOR_UDFS = (Kind.SQL_SCALAR_PANDAS_ITER_UDF, Kind.SQL_SCALAR_ARROW_ITER_UDF)
GROUPS_AS_STRUCTS = (Kind.SQL_GROUPED_MAP_ARROW_UDF, Kind.SQL_GROUPED_MAP_ARROW_ITER_UDF)


class Exchange:
    """Stands for the JVM's socket. `inputs` has what is read from it in turn: numbers, and streams of batches."""

    def __init__(self, inputs, give):
        self.inputs, self.give = iter(inputs), give

    def read(self, size):
        return next(self.inputs).to_bytes(size, "big")

    def write(self, _marker):
        pass


def dump_batches(_serializer, batches, exchange):
    for batch in batches:
        exchange.give(batch)


# All of PySpark's serializers end in these two, so batches pass without being framed a second time.
ArrowStreamSerializer.load_stream = lambda _serializer, exchange: iter(next(exchange.inputs))
ArrowStreamSerializer.dump_stream = dump_batches


def run_in_pyspark(call, command, offsets, exchange, schema=None):
    """`offsets` are the places of the function's arguments. The rest is what `read_udfs` expects of the JVM."""
    setup = io.BytesIO()
    write_int(len(call["conf"]), setup)
    for text in chain.from_iterable(call["conf"].items()):
        write_with_length(text.encode(), setup)
    if call["evalType"] == Kind.SQL_ARROW_BATCHED_UDF:
        write_with_length(from_arrow_schema(schema, prefer_timestamp_ntz=True).json().encode(), setup)
    setup.write(b"\0")  # No profiler.
    write_int(1, setup)
    write_int(len(offsets), setup)
    for index, offset in enumerate(offsets):
        write_int(offset, setup)
        if call["shape"]["kind"] == "scalar":
            name = call["shape"]["names"][index]
            setup.write(b"\1" if name else b"\0")
            if name:
                write_with_length(name.encode(), setup)
    write_int(1, setup)
    write_with_length(command, setup)
    setup.seek(0)
    function, _, reader, writer = worker.read_udfs(worker.pickleSer, setup, call["evalType"])
    writer.dump_stream(function(call["partition"], reader.load_stream(exchange)), exchange)


def zoned(kind, zone):
    if pa.types.is_timestamp(kind) and kind.tz:
        return pa.timestamp(kind.unit, zone)
    if pa.types.is_map(kind):
        return pa.map_(zoned_field(kind.key_field, zone), zoned_field(kind.item_field, zone))
    if pa.types.is_list(kind):
        return pa.list_(zoned_field(kind.value_field, zone))
    return pa.struct([zoned_field(field, zone) for field in kind]) if pa.types.is_struct(kind) else kind


def zoned_field(field, zone):
    return field.with_type(zoned(field.type, zone))


def batches_of(table, conf):
    """The rows as a function gets them: timestamps carry the session's zone."""
    schema = pa.schema(zoned_field(field, conf["spark.sql.session.timeZone"]) for field in table.schema)
    most = int(conf.get("spark.sql.execution.arrow.maxRecordsPerBatch", 0))
    return (table if schema == table.schema else table.cast(schema)).to_batches(most if most > 0 else None)


def as_struct(batch):
    return pa.record_batch([batch.to_struct_array()], ["struct"])


def struct_giver(slot):
    return lambda batch: slot.give(pa.RecordBatch.from_struct_array(batch.column(0)))


def run_scalar(slot, call, command):
    """The last columns are the arguments, and the result takes their place."""
    kept, names = call["shape"]["kept"], call["shape"]["names"]
    if any(names) and call["evalType"] in ITERATOR_UDFS:
        raise TypeError("A function of iterators takes no named arguments. Give them by their places.")
    # An iterator may read ahead, and cut its results where it likes.
    waiting = None

    def arguments():
        nonlocal waiting
        for _, table in slot.tables():
            waiting = pa.concat_tables([waiting, table]) if waiting else table
            yield from batches_of(table.select(range(kept, kept + len(names))), call["conf"])

    def give(batch):
        nonlocal waiting
        done, waiting = waiting.slice(0, len(batch)), waiting.slice(len(batch))
        result = pa.nulls(len(batch)) if batch.schema.types == [pa.struct([])] else batch.column(0)
        slot.give(done.select(range(kept)).append_column("result", result))

    batches = arguments()
    first = next(batches, None)
    if first is None:
        return
    batches = chain([first], batches)
    if call["evalType"] != Kind.SQL_BATCHED_UDF:
        return run_in_pyspark(call, command, range(len(names)), Exchange([batches], give), first.schema)
    apply = plain_udf(command, first.schema, names, call["conf"])
    for batch in batches:
        give(pa.record_batch([apply(batch)], ["result"]))


def run_partition(slot, call, command):
    batches = (as_struct(batch) for _, table in slot.tables() for batch in batches_of(table, call["conf"]))
    run_in_pyspark(call, command, [0], Exchange([batches], struct_giver(slot)))


def run_groups(slot, call, command):
    """The columns are a struct for each side, the keys, and the number of the side that a batch is from."""
    widths, keys = call["shape"]["widths"], call["shape"]["keys"]
    sides = range(len(widths))

    def side_of(table, side):
        flat = table.select([*range(len(sides), len(sides) + keys)])
        for field, column in zip(table.field(side).type, table.column(side).flatten()):
            flat = flat.append_column(field, column)
        batches = batches_of(flat, call["conf"]) or [pa.RecordBatch.from_pylist([], flat.schema)]
        return map(as_struct, batches) if call["evalType"] in GROUPS_AS_STRUCTS else batches

    def streams(tables):
        if len(sides) == 1:
            return [chain.from_iterable(side_of(table, 0) for table in tables)]
        whole = pa.concat_tables(tables)
        left = whole.column(-1).to_pylist().count(0)
        return [side_of(whole.slice(0, left), 0), side_of(whole.slice(left), 1)]

    def inputs():
        for _, group in groupby(slot.tables(), lambda numbered: numbered[0]):
            yield len(sides)
            yield from streams(table for _, table in group)
        yield 0

    offsets = [number for width in widths for number in (1 + keys + width, keys, *range(keys + width))]
    run_in_pyspark(call, command, offsets, Exchange(inputs(), struct_giver(slot)))


def run(slot, call, command):
    TaskContext._setTaskContext(None)
    task = TaskContext._getOrCreate()
    task._stageId, task._partitionId, task._attemptNumber = call["stage"], call["partition"], call["attempt"]
    task._cpus, task._resources, task._localProperties = 1, {}, {}
    {"scalar": run_scalar, "partition": run_partition, "groups": run_groups}[call["shape"]["kind"]](slot, call, command)
