// Registers `jitform_double(source, arguments...)` and its like, which SQL names with CREATE MACRO.
//
// The extension cannot offer a CREATE FUNCTION of its own. Registering one later would take a
// connection that is kept from LOAD, and that would keep the database from ever closing.
#define DUCKDB_EXTENSION_NAME jitform

#include "arguments.hpp"
#include "programs.hpp"
#include "results.hpp"

#include <cstring>
#include <exception>
#include <span>
#include <utility>

namespace jitform_duckdb {
namespace {

struct function {
  std::string name;
  column_type result;
  std::shared_ptr<program_cache> programs;
};

/// Where the rows end that have the source of row `first`. For a constant, that is one comparison.
std::size_t end_of_source(std::span<duckdb_string_t const> sources, void const* validity,
                          std::size_t first) {
  if (first == 0 && validity == nullptr &&
      std::memcmp(sources.data(), sources.data() + 1, sources.subspan(1).size_bytes()) == 0) {
    return sources.size();
  }
  std::size_t end = first + 1;
  while (end < sources.size() && is_valid(validity, end) &&
         text_of(sources[end]) == text_of(sources[first])) {
    ++end;
  }
  return end;
}

void compute(function const& called, duckdb_data_chunk input, duckdb_vector result) {
  std::size_t const rows = duckdb_data_chunk_get_size(input);
  std::size_t const count = duckdb_data_chunk_get_column_count(input) - 1;
  column_type types;
  std::vector<arrow_array> columns;
  types.children.reserve(count);
  columns.reserve(count);
  for (std::size_t i = 1; i <= count; ++i) {
    duckdb_vector vector = duckdb_data_chunk_get_vector(input, i);
    owned<duckdb_logical_type> const type{duckdb_vector_get_column_type(vector)};
    try {
      columns.emplace_back(types.children.emplace_back(type_of(type.get())), vector,
                           chosen_rows{rows});
    } catch (std::runtime_error const& cause) {
      fail("argument " + std::to_string(i) + " after the source: " + cause.what());
    }
  }
  arrow_array const batch{std::move(columns), rows};

  duckdb_vector leading = duckdb_data_chunk_get_vector(input, 0);
  std::span const sources{static_cast<duckdb_string_t const*>(duckdb_vector_get_data(leading)),
                          rows};
  void const* const validity = duckdb_vector_get_validity(leading);
  for (std::size_t first = 0; first < rows;) {
    if (!is_valid(validity, first)) {
      set_null(result, first++);
      continue;
    }
    std::size_t const end = end_of_source(sources, validity, first);
    auto const program = called.programs->find(text_of(sources[first]), types, called.result);
    run_into_vector(program.get(), batch.slice(first, end - first), called.result, result, first);
    first = end;
  }
}

void call(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector result) {
  auto const& called = *static_cast<function const*>(duckdb_scalar_function_get_extra_info(info));
  try {
    compute(called, input, result);
  } catch (std::bad_alloc const&) {
    duckdb_scalar_function_set_error(info, "jitform ran out of memory");
  } catch (std::exception const& failure) {
    duckdb_scalar_function_set_error(info, (called.name + ": " + failure.what()).c_str());
  }
}

void register_functions(duckdb_connection connection) {
  auto const programs = std::make_shared<program_cache>();
  owned<duckdb_logical_type> const text{duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)};
  owned<duckdb_logical_type> const any{duckdb_create_logical_type(DUCKDB_TYPE_ANY)};
  for (auto const& [name, type] : result_types()) {
    owned<duckdb_scalar_function> const held{duckdb_create_scalar_function()};
    duckdb_scalar_function added = held.get();
    duckdb_scalar_function_set_name(added, name.c_str());
    duckdb_scalar_function_add_parameter(added, text.get());
    duckdb_scalar_function_set_varargs(added, any.get());
    duckdb_scalar_function_set_return_type(added, type.get());
    duckdb_scalar_function_set_special_handling(added);  // A null argument need not give a null.
    // The API cannot say that a function may fail. Unless it is volatile, DuckDB also calls it on
    // values that no row has, such as the entries of a dictionary that a filter has left out.
    duckdb_scalar_function_set_volatile(added);
    duckdb_scalar_function_set_extra_info(added, new function{name, type_of(type.get()), programs},
                                          [](void* own) { delete static_cast<function*>(own); });
    duckdb_scalar_function_set_function(added, call);
    if (duckdb_register_scalar_function(connection, added) != DuckDBSuccess)
      fail("DuckDB refused the function " + name);
  }
}

}  // namespace
}  // namespace jitform_duckdb

DUCKDB_EXTENSION_ENTRYPOINT(duckdb_connection connection, duckdb_extension_info info,
                            duckdb_extension_access* access) {
  try {
    jitform_duckdb::register_functions(connection);
    return true;
  } catch (std::exception const& failure) {
    access->set_error(info, failure.what());
    return false;
  }
}
