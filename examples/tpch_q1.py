"""TPC-H Q1, less its averages. jitform filters and projects, exactly; pyarrow groups and sums.

tpchgen-cli parquet --scale-factor 0.1 --tables lineitem
python examples/tpch_q1.py lineitem.parquet
"""

import datetime
import sys

import jitform as jf
import pyarrow as pa
import pyarrow.parquet as pq

lineitem = pq.read_table(sys.argv[1])

# One pass computes both products, which keep all their 4 and 6 decimal places.
q1 = jf.TransformProgram(
    lineitem.schema,
    """l_returnflag, l_linestatus, l_quantity, l_extendedprice,
       l_extendedprice * (1 - l_discount) AS disc_price,
       l_extendedprice * (1 - l_discount) * (1 + l_tax) AS charge""",
    where="l_shipdate <= $last_day - $delta",
    scalars={"last_day": pa.date32(), "delta": pa.int32()},
)
rows = q1.run(lineitem, last_day=datetime.date(1998, 12, 1), delta=90)

keys, amounts = rows.column_names[:2], rows.column_names[2:]
report = rows.group_by(keys).aggregate([(name, "sum") for name in amounts] + [([], "count_all")])
for line in sorted(tuple(group.values()) for group in report.to_pylist()):
    print(*line)
