"""DataFusion: a query on Arrow batches, whose result stays in the engine's memory."""

import datafusion
import pyarrow as pa

from compare.entry import Entries, Entry, table_columns
from compare.inputs import in_small_batches, text_layouts
from compare.timing import clock_of
from compare.workloads import Workload, ways_of


def version() -> str:
    return str(datafusion.__version__)


def _entry(query: str, batch: pa.RecordBatch) -> Entry:
    def frame(data: pa.RecordBatch) -> datafusion.DataFrame:
        config = datafusion.SessionConfig().with_target_partitions(1).with_batch_size(1 << 14)
        context = datafusion.SessionContext(config)
        context.register_record_batches("own", [in_small_batches(data).to_batches()])
        return context.sql(query)

    whole, one_row = frame(batch), frame(batch.slice(0, 1))
    return Entry(
        clock_of(whole.cache),
        lambda: table_columns(whole.to_arrow_table()),
        clock_of(one_row.cache),
    )


def entries(workload: Workload, batch: pa.RecordBatch) -> Entries:
    return {
        f"{layout} {way}".strip(): _entry(query, data)
        for layout, data in text_layouts(batch).items()
        for way, (query, _) in ways_of(workload, "datafusion").items()
    }
