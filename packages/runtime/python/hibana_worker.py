"""The Python child of a slot. It runs one function at a time over one partition. `library/python.ts` is the other end.

A message is a kind (one letter), a length, and that many bytes. The slot sends a call and the function's pickle, and
then speaks only when it is asked for MORE, so neither side can block the other. The pipes are not the standard
streams, so a function may print what it likes.
"""

import importlib
import json
import os
import struct
import sys
import traceback

HEADER = struct.Struct("<cI")
BATCH_FACTS = struct.Struct("<II")
BATCH, MORE, DONE, RAISED, UNFIT = b"b", b"m", b"d", b"r", b"u"

# The functions are run through PySpark's internals, which change between its minor versions.
PYSPARK_VERSION = "4.1"


class Slot:
    def __init__(self):
        self._input, self._output = open(3, "rb"), open(4, "wb")
        for descriptor in (3, 4):
            os.set_inheritable(descriptor, False)

    def receive(self):
        header = self._input.read(HEADER.size)
        if len(header) < HEADER.size:
            os._exit(0)
        return self._input.read(HEADER.unpack(header)[1])

    def send(self, kind, body=b""):
        self._output.write(HEADER.pack(kind, len(body)))
        self._output.write(body)
        self._output.flush()

    def tables(self):
        """Each batch of the partition, after the number of its group. A batch with no columns is given one."""
        import pyarrow as pa

        while True:
            self.send(MORE)
            facts = self.receive()
            if not facts:
                return
            rows, group = BATCH_FACTS.unpack(facts)
            table = pa.ipc.open_stream(self.receive()).read_all()
            yield group, table if table.num_columns else pa.table({"": pa.nulls(rows)})

    def give(self, table):
        import pyarrow as pa

        if table.num_rows == 0:
            return
        sink = pa.BufferOutputStream()
        sink.write(struct.pack("<Q", table.num_rows))
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write(table)
        self.send(BATCH, sink.getvalue())


def unfitness(call):
    """Why this Python cannot run the call, if it cannot."""
    version = "%d.%d" % sys.version_info[:2]
    if version != call["version"]:
        return "is Python %s, and the client has %s" % (version, call["version"])
    try:
        pyspark, _, _ = map(importlib.import_module, ["pyspark", "pyarrow", "pandas"])
    except ImportError as error:
        return "lacks a package (%s)" % error
    if not pyspark.__version__.startswith(PYSPARK_VERSION + "."):
        return "has PySpark " + pyspark.__version__


def answer(slot, call, command):
    problem = unfitness(call)
    if problem:
        return UNFIT, problem
    try:
        from hibana_calls import run

        run(slot, call, command)
        return DONE, ""
    except BaseException as error:
        text = traceback.format_exc()
        if isinstance(error, ModuleNotFoundError):
            text += "Install it for %s on every executor, or name another Python in spark.pyspark.python." % sys.executable
        return RAISED, text


def main():
    slot = Slot()
    # As in Spark, a function may come from a module in the working folder.
    sys.path.append(os.getcwd())
    while True:
        kind, text = answer(slot, json.loads(slot.receive()), slot.receive())
        slot.send(kind, text.encode(errors="replace"))


main()
