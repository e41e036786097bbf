// Gives jitform a batch that Arrow C++ made, and has Arrow C++ check and print the result.
#include <jitform/jitform.hpp>

#include <arrow/array.h>
#include <arrow/c/bridge.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/type.h>

#include <iostream>

namespace jf = jitform;

namespace {

void check(arrow::Status const& status) {
  if (!status.ok()) status.Abort();
}

std::shared_ptr<arrow::RecordBatch> orders() {
  auto const type =
      arrow::struct_({arrow::field("item", arrow::utf8()), arrow::field("price", arrow::int32())});
  auto const rows = arrow::json::ArrayFromJSONString(
      type, R"([["cut off", 1], ["tea", 100], ["jam", null], [null, 8], ["free", 0]])");
  return arrow::RecordBatch::FromStructArray(*rows).ValueOrDie()->Slice(1);
}

jf::table apply(jf::sql const& text) {
  ArrowSchema schema;
  ArrowArray array;
  check(arrow::ExportRecordBatch(*orders(), &array, &schema));
  jf::transform_program const program{schema, text};
  jf::table const input = jf::import_batch(schema, &array);
  schema.release(&schema);
  return program.run(input.columns());
}

}  // namespace

int main() {
  ArrowSchema schema;
  ArrowArray array;
  jf::export_batch(apply({.select = "upper(item) AS item, price * 3 / 4 AS net",
                          .where = "price IS DISTINCT FROM 0"}),
                   &schema, &array);
  auto const result = arrow::ImportRecordBatch(&array, &schema).ValueOrDie();
  check(result->ValidateFull());
  for (int i = 0; i < result->num_columns(); ++i) {
    std::cout << result->schema()->field(i)->ToString();
    for (std::int64_t row = 0; row < result->num_rows(); ++row) {
      std::cout << ' ' << result->column(i)->GetScalar(row).ValueOrDie()->ToString();
    }
    std::cout << '\n';
  }

  try {
    apply({.select = "price + 2147483647"});
  } catch (jf::error const& failure) {
    std::cout << to_string(failure.code()) << " at row " << failure.row().value() << '\n';
  }
}
