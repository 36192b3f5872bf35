"""Turns a JSON array on stdin into Parquet on stdout, as pyarrow writes it by default."""

import json
import sys

import pyarrow
import pyarrow.parquet

rows = json.load(sys.stdin)
rows[1]["task_text"] = None
sink = pyarrow.BufferOutputStream()
pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), sink, row_group_size=200)
sys.stdout.buffer.write(sink.getvalue())
