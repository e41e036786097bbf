#include "exec/gpu/machine.hpp"

#include "columns/arrays.hpp"
#include "columns/copy.hpp"
#include "columns/footprint.hpp"
#include "exec/driver.hpp"
#include "exec/gpu/nested_output.hpp"

namespace jitform::gpu {
namespace {

// For each output: its nulls, and then the two of `measure_text`.
constexpr std::size_t counters_per_output = 3;

// The caller may free anything else as soon as a run with text returns.
bool has_only_owned_memory(run_state const& run) {
  return run.options.user_data == nullptr &&
         std::ranges::all_of(run.arguments, [](column_view const& argument) {
           return !is_on_gpu(argument) || argument.owner() != nullptr;
         });
}

}  // namespace

machine::machine(run_state& state, loaded_plan const& loaded, bool makes_table)
    : run_{state},
      range_{loaded.on.id().kind, "jitform run"},
      work_{loaded.on, state.options.stream, state.options.allocator, loaded.kernels.put_words},
      kernels_{loaded.kernels, work_},
      arguments_{state, kernels_, work_},
      context_{state, loaded, work_, kernels_},
      defers_last_stage_{makes_table} {
  work_.keep(loaded.shared_from_this());
}

column_view machine::take_rows(column_view const& source, std::span<std::int64_t const> rows) {
  if (!is_on_gpu(source)) return jitform::take_rows(source, rows, run_.budget);
  auto const* const held = work_.hold<std::vector<std::int64_t>>(
      std::make_shared<std::vector<std::int64_t>>(rows.begin(), rows.end()));
  row_selection const wanted{
      std::ssize(rows),
      static_cast<rt::i64*>(share(held->data(), static_cast<std::int64_t>(rows.size_bytes())))};
  output_buffers taken;
  if (void* const texts = gather(arguments_.resident(source), wanted, taken))
    write_text(texts, wanted.count, source.type(), taken);
  return column_of(source.type(), wanted.count, taken.bits() != nullptr ? -1 : 0, taken, id());
}

void machine::show_slots(std::int64_t rows, slot_observer const& observe) {
  std::vector<rt::argument> slots(run_.slots.size());
  std::vector<column_view> columns;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    slot const& used = run_.steps.slots[i];
    if (is_input(used)) {
      slots[i] = arguments_.host_slot(i, columns);
    } else {
      slots[i].values = const_cast<void*>(used.prepared.address.get());
    }
  }
  std::vector<buffer> copies;
  for (auto const& [work, complete] : kept_) {
    for (std::size_t const slot : work->buffers) {
      buffer copy = fetch_buffer(slot, complete, copies);
      slots[slot].values = copies.emplace_back(std::move(copy)).data();
    }
  }
  observe(rows, slots);
}

// If it holds text, the bytes are added to `text`.
buffer machine::fetch_buffer(std::size_t slot, std::int64_t rows, std::vector<buffer>& text) {
  auto const fetched = [&](void const* from, std::int64_t bytes) {
    run_.budget.take(bytes);
    buffer copy{static_cast<std::size_t>(bytes)};
    work_.fetch(copy.data(), from, bytes);
    return copy;
  };
  buffer values = fetched(run_.slots[slot].values, rows * run_.steps.slots[slot].width);
  if (!run_.steps.slots[slot].is_text) return values;

  std::span const texts{values.as<rt::text>(), values.size() / sizeof(rt::text)};
  output_buffers joined;
  write_text(run_.slots[slot].values, std::ssize(texts), large_binary, joined);
  run_.budget.give_back(joined.bytes.size);  // It is freed here, and its copy is counted.
  char const* next = text.emplace_back(fetched(joined.bytes.data(), joined.bytes.size)).as<char>();
  for (rt::text& row : texts) row = {std::exchange(next, next + row.size), row.size};
  return values;
}

stage_failure machine::run_stage(stage const& work, std::int64_t begin, std::int64_t end) {
  bool const is_selected = work.over == domain::selection;
  stage_rows const rows{.begin = begin,
                        .end = end,
                        .selection = is_selected ? selected_.rows : nullptr,
                        .raises = is_selected || work.over == domain::rows};
  if (defers_last_stage_ && &work == &run_.steps.stages.back()) {
    deferred_rows_ = rows;
    return {};
  }
  follow_up const count_kept{work.mask ? 1U : 0U, [&](rt::u64* kept) {
                               counted_.tiles = kernels_.count_kept(
                                   run_.slots[work.mask.value_or(0)].values, end, kept);
                             }};
  auto const [found, counts] = gpu::run_stage(context_, work, rows, count_kept);
  if (work.mask) counted_.kept = counts.front();
  defers_last_stage_ &= found.code == 0;  // There will be no table.
  if (keeps_buffers(work)) {
    std::erase_if(kept_, [&](auto const& each) { return each.first == &work; });
    // Which rows of a selection lie before a failure is not known here.
    std::int64_t const before_failure = is_selected ? 0 : found.row;
    kept_.emplace_back(&work, found.code != 0 ? before_failure : end);
  }
  return {found};
}

std::int64_t machine::select(void* mask, std::int64_t rows) {
  // A failure has cut the rows short since they were counted.
  if (mask != counted_.tiles.items || rows != counted_.tiles.count) {
    auto const count = [&](rt::u64* kept) {
      counted_.tiles = kernels_.count_kept(mask, rows, kept);
    };
    counted_.kept = kernels_.counted(1, count).front();
  }
  selected_ = kernels_.select(counted_.tiles, counted_.kept);
  return selected_.count;
}

void machine::intersect_validity(planned_output const& output, std::uint8_t* bits,
                                 std::int64_t rows) {
  std::vector<rt::bit_source> sources;
  for (std::size_t const index : output.null_sources) {
    rt::argument const& source = run_.slots[index];
    bool const is_scalar = run_.arguments[run_.steps.slots[index].path.input].is_scalar();
    if (source.validity != nullptr) sources.push_back({source.validity, source.offset, is_scalar});
  }
  kernels_.and_bits(bits, sources, rows);
}

// Sets `values` to the offsets or views, and `bytes`.
void machine::fill_text(rt::tile_job const& measured, std::int64_t bytes, output_buffers& buffers) {
  bool const has_offsets = measured.kind == rt::item_kind::text_sizes;
  run_.budget.take(bytes);
  buffers.values = allocate((measured.count + (has_offsets ? 1 : 0)) * measured.width);
  buffers.bytes = allocate(bytes);
  kernels_.fill_text(measured, buffers.values.data(), buffers.bytes.data());
}

// For text that is no output, and so fits its layout as it did before.
void machine::write_text(void* texts, std::int64_t rows, data_type const& type,
                         output_buffers& buffers) {
  rt::tile_job measured{};
  std::vector<std::int64_t> const counts = kernels_.counted(2, [&](rt::u64* counters) {
    measured = kernels_.measure_text(texts, rows, layout_of(type).width, counters);
  });
  fill_text(measured, counts.front(), buffers);
}

void* machine::gather(column_view const& source, row_selection rows, output_buffers& buffers) {
  rt::argument const from = arguments_.argument_for(source);
  layout const shape = layout_of(source.type());
  run_.budget.take(rows.count, shape.width);
  if (from.validity != nullptr) {
    buffers.validity = allocate((rows.count + 7) / 8);
    kernels_.gather_validity(buffers.bits(), from, rows);
  }
  if (shape.kind == layout_kind::bytes || shape.kind == layout_kind::views) {
    run_.budget.take(rows.count, sizeof(rt::text));
    return kernels_.gather_text(from, shape.width, rows);
  }
  if (shape.has_values()) {
    std::int64_t const bits = shape.kind == layout_kind::bits ? 1 : 8 * shape.width;
    buffers.values = allocate((rows.count * bits + 7) / 8);
    kernels_.gather(buffers.values.data(), from, bits, rows);
  }
  if (shape.kind == layout_kind::dictionary) {
    column_view const entries = source.dictionary();
    if (!can_share(entries)) run_.budget.take(footprint(entries));
    buffers.dictionary = can_share(entries) ? entries : transfer(work_, entries, id());
  }
  return nullptr;
}

// An argument as it stands. `published` copies one on the host that has no owner.
column_view machine::passed_whole(column_view const& source, device_id home) {
  bool const can_stay = is_on_gpu(source) ? can_share(source) : home.kind == device_kind::cpu;
  if (!can_stay || !can_share(source)) run_.budget.take(footprint(source));
  return can_stay ? source : transfer(work_, source, home);
}

// Gathers the kept rows of a passed column. Returns the strings that are yet to be laid end to end,
// if the output has any.
void* machine::start_output(std::size_t index, std::int64_t rows, output_buffers& buffers) {
  auto const& planned = run_.steps.outputs[index];
  if (planned.passed_input)
    return rows == input_rows_ ? nullptr : gather(arguments_.resident(planned), selected_, buffers);
  if (!is_bytes(run_.program.outputs[index].type) || planned.offsets) return nullptr;
  // Without rows, no stage has allocated the buffer.
  return rows > 0 ? run_.slots[planned.slot].values : allocate_for_run(0);
}

// Runs the last stage, and fills what its kernels do not. Its failure, the sizes of all text and
// the nulls of all outputs come back in one wait. Returns the nulls, or -1 where they were not
// counted.
std::vector<std::int64_t> machine::complete_outputs(std::span<output_buffers> buffers,
                                                    std::int64_t rows, bool to_host) {
  std::span const planned{run_.steps.outputs};
  std::span const specs{run_.program.outputs};
  std::vector<void*> texts(planned.size());
  std::vector<std::int64_t> nulls(planned.size());
  for (std::size_t i = 0; i < planned.size(); ++i) {
    texts[i] = start_output(i, rows, buffers[i]);
    nulls[i] = buffers[i].bits() != nullptr ? -1 : 0;
  }

  stage const& last = run_.steps.stages.back();
  bool const has_text = std::ranges::count(texts, nullptr) < std::ssize(texts);
  // A run that has no other reason to wait does not do so to count its nulls.
  bool const waits = to_host || work_.waits() || needs_wait(run_.steps, last, deferred_rows_);
  bool const counts = has_text || (waits && std::ranges::count(nulls, -1) > 0);
  std::vector<rt::tile_job> measured(planned.size());
  auto const count = [&](rt::u64* counters) {
    for (std::size_t i = 0; i < planned.size(); ++i, counters += counters_per_output) {
      if (nulls[i] != 0) kernels_.count_nulls({.bits = buffers[i].bits()}, rows, counters);
      if (texts[i] == nullptr) continue;
      measured[i] =
          kernels_.measure_text(texts[i], rows, layout_of(specs[i].type).width, counters + 1);
    }
  };
  stage_outcome const found = gpu::run_stage(
      context_, last, deferred_rows_, {counts ? counters_per_output * planned.size() : 0, count});
  if (found.failure.code != 0) raise_fault(run_.program, run_.arguments, found.failure);

  if (has_text && has_only_owned_memory(run_)) work_.forget_waits();
  for (std::size_t i = 0; counts && i < planned.size(); ++i) {
    auto const own = std::span{found.counts}.subspan(counters_per_output * i);
    nulls[i] = own[0];
    if (texts[i] == nullptr) continue;
    check_text_fits(i, specs[i], own[1], own[2]);
    fill_text(measured[i], own[1], buffers[i]);
  }
  return nulls;
}

table machine::make_table(std::span<output_buffers> buffers, std::int64_t rows) {
  bool const to_host = std::ranges::none_of(run_.arguments, is_on_gpu);
  bool const keeps_all = rows == input_rows_;
  std::span const planned{run_.steps.outputs};
  std::span const specs{run_.program.outputs};
  std::vector<std::int64_t> const nulls = complete_outputs(buffers, rows, to_host);

  std::vector<column_view> columns;
  for (std::size_t i = 0; i < planned.size(); ++i) {
    if (planned[i].passed_input && keeps_all) {
      columns.push_back(passed_whole(arguments_.passed(planned[i]), to_host ? device_id{} : id()));
      continue;
    }
    column_view const made = planned[i].leaves.empty()
                                 ? column_of(specs[i].type, rows, nulls[i], buffers[i], id())
                                 : collect_nested(context_, i, rows);
    columns.push_back(to_host ? on_host(made) : made);
  }
  shared_event const done = work_.finish();
  for (std::size_t i = 0; i < planned.size(); ++i)
    columns[i] = published(columns[i], specs[i].name, done);
  return {std::move(columns), rows};
}

void* machine::stand_in_for(void* host, std::int64_t bytes) {
  void* const stand_in = allocate_for_run(bytes);
  downloads_.push_back({host, stand_in, bytes});
  return stand_in;
}

output_place machine::place_for(std::size_t index, mutable_column_view const& given,
                                std::int64_t rows, std::optional<std::int64_t> text_bytes) {
  transform_output_spec const& spec = run_.program.outputs[index];
  if (given.device.kind == device_kind::cpu) {
    output_place place{
        stand_in_for(given.values, text_bytes ? *text_bytes : output_bytes(index, spec, rows))};
    if (given.validity != nullptr)
      place.validity = static_cast<std::uint8_t*>(stand_in_for(given.validity, (rows + 7) / 8));
    return place;
  }
  if (int const width = bit_width(given.type.element_type()) / 8;
      !text_bytes && !is_aligned(given.values, width)) {
    fail(error_code::spec, "{}: memory on a GPU must be aligned to its values' {} bytes",
         place_name("output", index, spec.name), width);
  }
  return {given.values, given.validity};
}

bool machine::copy_rows(column_view const& source, output_place to) {
  rt::argument const from = is_tensor(source.type()) ? cells_argument(source) : argument_of(source);
  if (to.validity != nullptr) {
    kernels_.gather_validity(to.validity, from, selected_);
  } else if (from.validity != nullptr) {
    auto* const bits = work_.temporary<std::uint8_t>((selected_.count + 7) / 8);
    kernels_.gather_validity(bits, from, selected_);
    if (kernels_.count_nulls({.bits = bits}, selected_.count) != 0) return false;
  }
  kernels_.gather(to.values, from, row_bits(source.type()), selected_);
  return true;
}

void machine::deliver() {
  for (download const& each : downloads_) work_.fetch(each.to, each.from, each.bytes);
  work_.finish();
}

table run(executable const& program, loaded_plan const& loaded,
          std::span<column_view const> arguments, run_options const& options,
          slot_observer const& observe) {
  run_state state{program, arguments, options};
  machine device{state, loaded, true};
  return jitform::driver{state, device, observe}.run();
}

std::int64_t run_into(executable const& program, loaded_plan const& loaded,
                      std::span<column_view const> arguments,
                      std::span<mutable_column_view const> outputs, run_options const& options,
                      slot_observer const& observe) {
  run_state state{program, arguments, options};
  machine device{state, loaded, false};
  return jitform::driver{state, device, observe}.run_into(outputs);
}

}  // namespace jitform::gpu
