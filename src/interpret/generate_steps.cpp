// Writes the source of the interpreter's steps, for the build: one step for each operation and each
// combination of types that its entry in the table allows, and those that move values.
//
//   jitform_generate_steps FOLDER SHARDS LEVEL...
#include "graph/instances.hpp"
#include "interpret/step_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>

namespace jitform::interpret {
namespace {

struct step_source {
  std::string_view runtime_file;  // Of the operation, if it is one.
  std::string_view steps_file;
  std::string body;
};

using step_map = std::map<std::string, step_source>;  // By name.

std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (char const c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return hash ^ hash >> 32;
}

// It depends on nothing but the step, so that a new operation changes one shard alone.
std::string symbol_of(std::string level, std::string_view name) {
  std::ranges::replace(level, '-', '_');
  return fmt::format("jitform_steps_{}_{:016x}", level, hash_of(name));
}

std::vector<machine_type> held_types(std::span<data_type const> types) {
  std::vector<machine_type> held;
  for (data_type const& type : types) held.push_back(held_type(type));
  return held;
}

std::string spelled(std::span<machine_type const> types) {
  std::string text;
  for (machine_type const type : types) text.append(text.empty() ? "" : ", ").append(name_of(type));
  return text;
}

// A guard makes a branch, and the rest of a block may hold texts that cannot be read.
std::string_view pace_of(operation const& row, std::span<machine_type const> operands,
                         std::span<machine_type const> results) {
  auto const is_large = [](machine_type type) { return bytes_of(type) > 8; };
  if (row.is_costly || std::ranges::any_of(operands, is_large) ||
      std::ranges::any_of(results, is_large)) {
    return "by_row";
  }
  return row.is_exact ? "wide" : "vectors";
}

void add_call(step_map& steps, operation const& row, typed_call const& typed) {
  std::vector const types = held_types(typed.type_arguments);
  std::vector const operands = held_types(typed.operands);
  std::vector const results = held_types(typed.results);
  std::string body;
  std::vector<std::string> arguments;
  auto const declare = [&](std::string_view type, std::string const& value, char const* use) {
    std::string const name = fmt::format("x{}", arguments.size());
    body += fmt::format("  {} const {}{{{}}};\n", type, name, value);
    arguments.push_back(name + use);
  };
  if (row.uses_scratch) arguments.emplace_back("*call.memory");
  if (!row.memo.empty()) {
    body += fmt::format("  {} memo;\n", row.memo);
    arguments.emplace_back("memo");
  }
  if (row.prepare != nullptr) declare("void const*", "call.slot->values", "");
  for (std::size_t i = 0; i < typed.numbers.size(); ++i)
    declare("i64", fmt::format("call.numbers[{}]", i + 1), "");
  bool const sees_nulls = row.nulls != null_rule::any_operand;
  std::size_t place = 1 + 2 * results.size() + (row.is_costly ? 1 : 0);
  for (machine_type const type : operands) {
    declare(sees_nulls ? fmt::format("steps::values<maybe<{}>>", name_of(type))
                       : fmt::format("steps::values<{}>", name_of(type)),
            fmt::format("call, {}", place), "[at]");
    place += sees_nulls ? 2 : 1;
  }
  body += fmt::format(
      "  steps::call_for_rows<pace::{}, {}, {}>(call, [&](steps::place at) JITFORM_LAMBDA {{\n"
      "    return {}{}({});\n  }});\n",
      pace_of(row, operands, results), row.is_costly, spelled(results), row.name,
      types.empty() ? "" : "<" + spelled(types) + ">", fmt::join(arguments, ", "));
  steps[call_step(row.name, types, operands, results)] = {runtime_file_of(row), "steps/calls.hpp",
                                                          std::move(body)};
}

void add_named(step_map& steps, std::string_view file, std::string_view name,
               std::string_view runtime_file = {}) {
  steps[std::string{name}] = {runtime_file, file,
                              fmt::format("  using namespace steps;\n  steps::{}(call);\n", name)};
}

void add_operations(step_map& steps) {
  for (operation_group const* const group : operation_groups()) {
    for (operation const& row : group->rows) {
      for (typed_call const& typed : instances_of(row)) {
        if (row.kind == operation_kind::reduction) {
          add_named(
              steps, "steps/reductions.hpp",
              reduce_step(row.name, held_type(typed.results[0]), held_type(typed.operands[0])),
              runtime_file_of(row));
        } else {
          add_call(steps, row, typed);
        }
      }
    }
  }
  add_named(steps, "steps/reductions.hpp", reduce_failures_step);
}

void add_moves(step_map& steps) {
  using enum machine_type;
  auto const add = [&](std::string_view name) { add_named(steps, "steps/memory.hpp", name); };
  auto const add_loads = [&](encoding as, machine_type stored, machine_type held) {
    for (bool const is_gather : {false, true})
      add(load_step({.as = as, .stored = stored}, held, is_gather));
  };
  auto const add_both = [&](encoding as, machine_type stored, machine_type held) {
    add_loads(as, stored, held);
    add(store_step({.as = as, .stored = stored}, held, false));
  };
  for (machine_type const type : {u8, u16, u32, u64, i128, text, list}) {
    add(copy_step("constant", type));
    add(copy_step("broadcast", type));
    add_both(encoding::plain, type, type);
    if (type == text || type == list) continue;
    add(copy_step("scatter", type));
    add(load_step({.as = encoding::child, .stored = type}, list, false));
    add_loads(encoding::elements, type, list);
  }
  for (machine_type const type : {f32, f64}) {
    add(settle_step(type));
    add(store_step({.stored = type}, type, true));
  }
  // A dictionary's indices, and small decimals.
  for (machine_type const type : {i8, i16, i32, u8, u16, u32}) add_both(encoding::plain, type, i64);
  add(store_step({.stored = u16}, machine_type::failure, false));  // Under `on_error::report`.
  add_both(encoding::low_word, i128, i64);
  add_both(encoding::value_bits, i1, i1);
  add_both(encoding::validity_bits, i1, i1);
  add_loads(encoding::offsets, i32, text);
  add_loads(encoding::offsets, i64, text);
  add_loads(encoding::views, i128, text);
  add("find_entry");
  for (char const* const name :
       {"both", "has_failed", "prefer_failure", "count", "split_index", "join_index"}) {
    add_named(steps, "steps/logic.hpp", name);
  }
}

// The steps of one file of runtime/ go together, so that a change to it compiles few shards again.
std::string shard_source(step_map const& steps, std::string const& level, std::size_t shard,
                         std::size_t shards) {
  std::set<std::string_view> includes{"list.hpp", "narrow_columns.hpp", "wide_values.hpp"};
  std::string functions;
  for (auto const& [name, source] : steps) {
    std::string_view const file =
        source.runtime_file.empty() ? source.steps_file : source.runtime_file;
    if (hash_of(file) % shards != shard) continue;
    includes.insert({file, source.steps_file});
    functions += fmt::format("\n// {}\nJITFORM_STEP({}) {{\n{}}}\n", name, symbol_of(level, name),
                             source.body);
  }
  std::string text;
  for (std::string_view const file : includes) text += fmt::format("#include \"{}\"\n", file);
  return text + "\nnamespace jitform::rt {\n" + functions + "\n}\n";
}

std::string table_source(step_map const& steps, std::span<std::string const> levels) {
  std::string declarations;
  std::string tables = "constexpr std::string_view names[] = {\n";
  for (auto const& step : steps)
    tables += fmt::format("    {{\"{}\", {}}},\n", step.first, step.first.size());
  tables += "};\n";
  std::string sets;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    tables += fmt::format("constexpr rt::step steps_{}[] = {{\n", i);
    for (auto const& step : steps) {
      std::string const symbol = symbol_of(levels[i], step.first);
      declarations += fmt::format("void {}(jitform::rt::step_call const&);\n", symbol);
      tables += fmt::format("    {},\n", symbol);
    }
    tables += "};\n";
    sets += fmt::format("{{\"{}\", steps_{}}}, ", levels[i], i);
  }
  return fmt::format(R"(#include "interpret/step_table.hpp"

#pragma GCC visibility push(hidden)
extern "C" {{
{}}}
#pragma GCC visibility pop

namespace jitform::interpret {{
namespace {{
{}constexpr step_set sets[] = {{{}}};
}}
std::span<std::string_view const> step_names() noexcept {{ return names; }}
std::span<step_set const> step_sets() noexcept {{ return sets; }}
}}
)",
                     declarations, tables, sets);
}

// A file that keeps its time is not compiled again.
void write_if_different(std::filesystem::path const& path, std::string const& text) {
  std::ostringstream old;
  old << std::ifstream{path}.rdbuf();
  if (old.view() == text) return;
  std::ofstream file{path};
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file << text << std::flush;
}

void generate(std::span<std::string const> arguments) {
  std::filesystem::path const folder{arguments[0]};
  std::size_t const shards = std::stoul(arguments[1]);
  std::span const levels = arguments.subspan(2);
  step_map steps;
  add_operations(steps);
  add_moves(steps);
  for (std::string const& level : levels) {
    for (std::size_t shard = 0; shard < shards; ++shard) {
      write_if_different(folder / fmt::format("{}_{}.inc", level, shard),
                         shard_source(steps, level, shard, shards));
    }
  }
  write_if_different(folder / "table.cpp", table_source(steps, levels));
}

}  // namespace
}  // namespace jitform::interpret

int main(int count, char** words) try {
  if (count < 4) throw std::invalid_argument{"expected FOLDER SHARDS LEVEL..."};
  jitform::interpret::generate(std::vector<std::string>{words + 1, words + count});
  return 0;
} catch (std::exception const& problem) {
  std::cerr << "jitform_generate_steps: " << problem.what() << '\n';
  return 1;
}
