// Runs a program on Arrow's structs: a batch, the caller's buffers, a device's batch or a stream.
#include <jitform/jitform.h>
#include <jitform/arrow_device.hpp>
#include <jitform/stream.hpp>

#include "c/errors.hpp"
#include "c/options.hpp"
#include "c/program.hpp"

#include <fmt/format.h>

#include <memory>
#include <span>
#include <utility>
#include <vector>

using namespace jitform;
using namespace jitform::c;

namespace {

/// Releases an Arrow struct, unless something has moved from it by then.
struct release_if_unmoved {
  void operator()(auto* held) const noexcept {
    if (held->release != nullptr) held->release(held);
  }
};
template <class Struct>
using taken = std::unique_ptr<Struct, release_if_unmoved>;

run_options settings_of(jitform_run_options const* options) {
  return options != nullptr ? options->run : run_options{};
}

/// Calls `run(arguments, settings)` for a batch whose columns are the program's, in its order.
auto by_position(jitform_program const& program, jitform_run_options const* options,
                 table const& batch, std::span<column_view const> scalars, auto const& run) {
  run_options settings = settings_of(options);
  if (batch.num_columns() == 0) settings.rows = batch.num_rows();
  if (scalars.empty()) return run(batch.columns(), settings);
  std::vector<column_view> arguments;
  arguments.reserve(batch.num_columns() + scalars.size());
  auto next_column = batch.columns().begin();
  auto next_scalar = scalars.begin();
  for (transform_input_spec const& input : program.shared->inputs())
    arguments.push_back(input.is_scalar ? *next_scalar++ : *next_column++);
  return run(std::span<column_view const>{arguments}, settings);
}

table run_table(jitform_program const& program, jitform_run_options const* options,
                table const& batch, bool is_by_name, ArrowArray const* scalars) {
  std::vector<column_view> const values = program.view_scalars(scalars);
  if (is_by_name) return run_batch(*program.shared, batch, 0, values, settings_of(options));
  return by_position(program, options, batch, values, [&](auto arguments, auto const& settings) {
    return program.shared->run(arguments, settings);
  });
}

bool has_shape(ArrowArray const& array, std::int64_t buffers, std::int64_t children) {
  if (array.offset != 0 || array.n_buffers != buffers || array.n_children != children) return false;
  if (array.buffers == nullptr || (children > 0 && array.children == nullptr)) return false;
  for (std::int64_t i = 0; i < children; ++i) {
    if (array.children[i] == nullptr) return false;
  }
  return true;
}

// A tensor's elements lie in the one child of its fixed-size list.
mutable_column_view destination(transform_output_spec const& output, ArrowArray const& array) {
  bool const is_tensor = output.type.id() == type_id::tensor;
  bool fits = is_tensor ? has_shape(array, 1, 1) && has_shape(*array.children[0], 2, 0)
                        : has_shape(array, 2, 0);
  if (fits && is_tensor) {
    std::int64_t room = array.children[0]->length;
    for (std::int64_t const size : output.type.shape())
      room = size == 0 ? array.length : room / size;
    fits = room >= array.length;
  }
  if (!fits) {
    refuse(
        fmt::format("output `{}`: jitform_run_into needs a whole fixed-width array with no "
                    "offset, got another for {}",
                    output.name, to_string(output.type)));
  }
  void const* const values = (is_tensor ? *array.children[0] : array).buffers[1];
  return {output.type, array.length, const_cast<void*>(values),
          static_cast<std::uint8_t*>(const_cast<void*>(array.buffers[0]))};
}

std::vector<mutable_column_view> destinations(std::span<transform_output_spec const> outputs,
                                              ArrowArray const& batch) {
  if (!outputs.empty() && outputs.back().name == "row_error" &&
      outputs.back().type.id() == type_id::structure) {
    throw error{error_code::unsupported,
                "jitform_run_into cannot write `row_error`, the struct that "
                "JITFORM_ON_ERROR_REPORT adds. Use jitform_run"};
  }
  if (!has_shape(batch, 1, std::ssize(outputs))) {
    refuse(
        fmt::format("`outputs` must be a struct array with no offset, and a child for each of "
                    "the program's {} outputs",
                    outputs.size()));
  }
  std::vector<mutable_column_view> views;
  views.reserve(outputs.size());
  for (transform_output_spec const& output : outputs)
    views.push_back(destination(output, *batch.children[views.size()]));
  return views;
}

}  // namespace

jitform_error* jitform_run(jitform_program const* program, jitform_run_options const* options,
                           ArrowSchema const* schema, ArrowArray const* batch,
                           ArrowArray const* scalars, ArrowSchema* out_schema, ArrowArray* out) {
  return guarded([&] {
    if (out_schema != nullptr) *out_schema = {};
    cleared(out);
    jitform_program const& self = required(program, "program");
    data_type const type = schema != nullptr ? import_field(*schema).type : self.columns;
    table const columns = view_batch(type, required(batch, "batch"));
    export_batch(run_table(self, options, columns, schema != nullptr, scalars), out_schema, out);
  });
}

jitform_error* jitform_run_into(jitform_program const* program, jitform_run_options const* options,
                                ArrowArray const* batch, ArrowArray const* scalars,
                                ArrowArray const* outputs, int64_t* out_rows) {
  return guarded([&] {
    std::int64_t& rows = cleared(out_rows, "out_rows");
    jitform_program const& self = required(program, "program");
    auto const views = destinations(self.shared->outputs(), required(outputs, "outputs"));
    rows = by_position(self, options, view_batch(self.columns, required(batch, "batch")),
                       self.view_scalars(scalars), [&](auto arguments, auto const& settings) {
                         return self.shared->run_into(arguments, views, settings);
                       });
  });
}

jitform_error* jitform_run_device(jitform_program const* program,
                                  jitform_run_options const* options, ArrowSchema const* schema,
                                  ArrowDeviceArray* batch, ArrowArray const* scalars,
                                  ArrowSchema* out_schema, ArrowDeviceArray* out) {
  return guarded([&] {
    if (out_schema != nullptr) *out_schema = {};
    // Moved first, since `out` may be the same struct.
    ArrowDeviceArray given = batch != nullptr ? *batch : ArrowDeviceArray{};
    if (batch != nullptr) batch->array.release = nullptr;
    taken<ArrowArray> const guard{&given.array};
    cleared(out);
    required(batch, "batch");
    jitform_program const& self = required(program, "program");
    ArrowSchema own{};
    taken<ArrowSchema> const own_guard{&own};
    if (schema == nullptr) export_field({.type = self.columns}, &own);
    table const columns = import_device_batch(schema != nullptr ? *schema : own, &given);
    export_device_batch(run_table(self, options, columns, schema != nullptr, scalars), out_schema,
                        out);
  });
}

jitform_error* jitform_run_stream(jitform_program const* program,
                                  jitform_run_options const* options, ArrowArrayStream* source,
                                  ArrowArray const* scalars, ArrowArrayStream* out) {
  return guarded([&] {
    // Moved first, since `out` may be the same struct.
    ArrowArrayStream given = source != nullptr ? *source : ArrowArrayStream{};
    if (source != nullptr) source->release = nullptr;
    taken<ArrowArrayStream> const guard{&given};
    cleared(out);
    jitform_program const& self = required(program, "program");
    // The stream keeps the program alive, and through it what the options point to.
    auto const both = std::make_shared<std::pair<decltype(self.shared), jitform_run_options>>(
        self.shared, options != nullptr ? *options : jitform_run_options{});
    transform_stream({both, self.shared.get()}, &given, out, self.view_scalars(scalars),
                     settings_of(options));
  });
}

jitform_error* jitform_stream_error(ArrowArrayStream const* stream) {
  error const* const failure = stream != nullptr ? stream_error(*stream) : nullptr;
  return failure != nullptr ? to_handle(*failure) : nullptr;
}
