// A GPU, as the driver sees it during one run. cpu/machine.hpp says what each member does.
#pragma once

#include "backend/gpu/trace_range.hpp"
#include "columns/buffer.hpp"
#include "exec/gpu/arguments.hpp"
#include "exec/gpu/outputs.hpp"
#include "exec/gpu/stage_runner.hpp"
#include "exec/gpu/transfer.hpp"

#include <optional>
#include <vector>

namespace jitform::gpu {

class machine {
 public:
  using output_buffers = gpu::output_buffers;
  /// Each kernel goes over all of a stage's rows before the next.
  static constexpr bool keeps_all_buffers = true;

  /// With `makes_table`, the last stage is left to `make_table`, so that they share one wait.
  machine(run_state& state, loaded_plan const& loaded, bool makes_table);

  device_id id() const noexcept { return work_.id(); }

  std::int64_t check_arguments() { return selected_.count = input_rows_ = arguments_.check(); }
  std::span<column_view const> string_offsets() const noexcept { return arguments_.offsets(); }
  column_view on_host(column_view const& column) { return gpu::on_host(work_, column); }
  std::int64_t count_nulls(column_view const& column) const { return kernels_.count_nulls(column); }
  column_view take_rows(column_view const& source, std::span<std::int64_t const> rows);

  device_buffer allocate(std::int64_t bytes) { return {work_.allocate(bytes), bytes}; }
  void* allocate_for_run(std::int64_t bytes) { return work_.temporary<char>(bytes); }
  device_buffer copy_of(void const* from, std::int64_t bytes) {
    return {work_.send(from, bytes), bytes};
  }
  void* share(void const* from, std::int64_t bytes) { return work_.hold(work_.send(from, bytes)); }
  void clear(void* to, std::int64_t bytes) { work_.clear(to, bytes); }

  void fill_slots() { arguments_.fill_slots(context_.loaded); }
  void set_slot(std::size_t slot, column_view const& column) { arguments_.set_slot(slot, column); }
  void show_slots(std::int64_t rows, slot_observer const& observe);
  stage_failure run_stage(stage const& work, std::int64_t begin, std::int64_t end);
  std::int64_t select(void* mask, std::int64_t rows);
  void intersect_validity(planned_output const& output, std::uint8_t* bits, std::int64_t rows);

  /// `make_table` builds these from their buffers, once the stage is over.
  static void expect_text(std::size_t /*index*/, std::int64_t /*rows*/) noexcept {}
  static void expect_nested(std::size_t /*index*/, std::int64_t /*rows*/) noexcept {}
  /// The results are on the device if any argument is, and otherwise on the host.
  table make_table(std::span<output_buffers> buffers, std::int64_t rows);

  output_place place_for(std::size_t index, mutable_column_view const& given, std::int64_t rows,
                         std::optional<std::int64_t> text_bytes);
  column_view passed_column(planned_output const& output, std::int64_t /*rows*/) {
    return arguments_.resident(output);
  }
  bool copy_rows(column_view const& source, output_place to);
  void deliver();

 private:
  struct download {
    void* to;
    void const* from;
    std::int64_t bytes;
  };

  struct counted_mask {
    rt::tile_job tiles{};
    std::int64_t kept = 0;
  };

  /// Of a column of text, it gives a buffer of `rt::text` for `write_text`, and otherwise null.
  void* gather(column_view const& source, row_selection rows, output_buffers& buffers);
  void write_text(void* texts, std::int64_t rows, data_type const& type, output_buffers& buffers);
  void fill_text(rt::tile_job const& measured, std::int64_t bytes, output_buffers& buffers);
  void* start_output(std::size_t index, std::int64_t rows, output_buffers& buffers);
  std::vector<std::int64_t> complete_outputs(std::span<output_buffers> buffers, std::int64_t rows,
                                             bool to_host);
  column_view passed_whole(column_view const& source, device_id home);
  void* stand_in_for(void* host, std::int64_t bytes);
  buffer fetch_buffer(std::size_t slot, std::int64_t rows, std::vector<buffer>& text);

  run_state& run_;
  trace_range range_;
  queue work_;
  support kernels_;
  run_arguments arguments_;
  run_context context_;
  bool defers_last_stage_;
  stage_rows deferred_rows_;
  std::int64_t input_rows_ = 0;
  counted_mask counted_;
  row_selection selected_;
  std::vector<std::pair<stage const*, std::int64_t>> kept_;  // With the rows that are complete.
  std::vector<download> downloads_;
};

}  // namespace jitform::gpu
