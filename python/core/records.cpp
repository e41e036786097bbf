#include "records.hpp"

#include "capsules.hpp"
#include "gil.hpp"
#include "signals.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

namespace jitform::python {
namespace {

bool is_between(data_type const& type, type_id first, type_id last) {
  return type.id() >= first && type.id() <= last;
}
bool is_text(data_type const& type) {
  return is_between(type, type_id::string, type_id::string_view);
}

// The memory of a column of one row. The low bytes come first, so it serves every width.
struct one_value {
  std::array<std::int64_t, 2> words{};
  nb::object text;  // Another thread may take it out of the record meanwhile.
};

column_view view_of(data_type const& type, one_value const& held, char const* bytes = nullptr) {
  return column_view{
      {.type = type, .size = 1, .null_count = 0, .values = held.words.data(), .bytes = bytes}};
}

std::optional<std::int64_t> small_integer(nb::handle value) {
  if (!PyLong_CheckExact(value.ptr())) return std::nullopt;
  int overflow = 0;
  std::int64_t const number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
  return overflow == 0 ? std::optional{number} : std::nullopt;
}

bool holds(type_id integer, std::int64_t number) {
  switch (integer) {
    case type_id::int8: return std::in_range<std::int8_t>(number);
    case type_id::int16: return std::in_range<std::int16_t>(number);
    case type_id::int32: return std::in_range<std::int32_t>(number);
    case type_id::uint8: return std::in_range<std::uint8_t>(number);
    case type_id::uint16: return std::in_range<std::uint16_t>(number);
    case type_id::uint32: return std::in_range<std::uint32_t>(number);
    case type_id::uint64: return number >= 0;
    default: return true;
  }
}

std::optional<double> exact_real(nb::handle value) {
  if (PyFloat_CheckExact(value.ptr())) return PyFloat_AsDouble(value.ptr());
  constexpr std::int64_t most_exact = std::int64_t{1} << 53;
  auto const number = small_integer(value);
  if (!number || *number < -most_exact || *number > most_exact) return std::nullopt;
  return static_cast<double>(*number);
}

std::optional<column_view> null_column(data_type const& type, one_value& held) {
  static constexpr std::uint8_t no_bits = 0;
  if (type.id() >= type_id::dictionary || type.id() == type_id::string_view ||
      type.id() == type_id::binary_view)
    return std::nullopt;
  if (type.id() == type_id::null) return column_view{{.type = type, .size = 1}};
  return column_view{
      {.type = type,
       .size = 1,
       .null_count = 1,
       .validity = &no_bits,
       .values = held.words.data(),
       .bytes = is_between(type, type_id::string, type_id::large_binary) ? "" : nullptr}};
}

// Nothing for a value that is not plainly of the type. Its reader then converts or refuses it.
std::optional<column_view> plain_column(nb::handle value, data_type const& type, one_value& held) {
  if (value.is_none()) return null_column(type, held);
  if (type.id() == type_id::boolean && PyBool_Check(value.ptr())) {
    held.words[0] = value.ptr() == Py_True;
  } else if (is_between(type, type_id::int8, type_id::uint64)) {
    auto const number = small_integer(value);
    if (!number || !holds(type.id(), *number)) return std::nullopt;
    held.words[0] = *number;
  } else if (is_between(type, type_id::float32, type_id::float64)) {
    auto const real = exact_real(value);
    if (!real) return std::nullopt;
    held.words[0] = std::bit_cast<std::int64_t>(*real);
    if (type.id() == type_id::float32) {
      // Python has no other way to write a float32, so a float is rounded. An integer is not.
      if (!(std::abs(*real) <= std::numeric_limits<float>::max()) ||
          (static_cast<float>(*real) != *real && !PyFloat_CheckExact(value.ptr())))
        return std::nullopt;
      held.words[0] = std::bit_cast<std::int32_t>(static_cast<float>(*real));
    }
  } else if (is_between(type, type_id::string, type_id::large_string) &&
             PyUnicode_CheckExact(value.ptr())) {
    Py_ssize_t size = 0;
    char const* const bytes = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
    if (bytes == nullptr) PyErr_Clear();
    if (bytes == nullptr || !std::in_range<std::int32_t>(size)) return std::nullopt;
    held.text = nb::borrow(value);
    held.words = type.id() == type_id::string ? std::array<std::int64_t, 2>{size << 32, 0}
                                              : std::array<std::int64_t, 2>{0, size};
    return view_of(type, held, bytes);
  } else {
    return std::nullopt;
  }
  return view_of(type, held);
}

template <class T>
T first_of(column_view const& column) {
  T value;
  std::memcpy(&value, static_cast<T const*>(column.data()) + column.offset(), sizeof value);
  return value;
}

nb::object plain_value_of(column_view const& column) {
  switch (column.type().id()) {
    case type_id::boolean:
      return nb::bool_{((static_cast<std::uint8_t const*>(column.data())[column.offset() / 8] >>
                         column.offset() % 8) &
                        1) != 0};
    case type_id::int32: return nb::int_{first_of<std::int32_t>(column)};
    case type_id::int64: return nb::int_{first_of<std::int64_t>(column)};
    case type_id::uint64: return nb::int_{first_of<std::uint64_t>(column)};
    case type_id::float32: return nb::float_{double{first_of<float>(column)}};
    case type_id::float64: return nb::float_{first_of<double>(column)};
    default: break;
  }
  scalar const value = column.at(0);
  if (value.is_null()) return nb::none();
  std::string_view const text = value.text();
  if (is_between(value.type(), type_id::binary, type_id::binary_view))
    return nb::bytes{text.data(), text.size()};
  if (!is_text(value.type())) return nb::int_{static_cast<std::int64_t>(value.count())};
  PyObject* const made = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), nullptr);
  if (made == nullptr) throw nb::python_error{};
  return nb::steal(made);
}

[[noreturn]] void fail_to_find(transform_input_spec const& spec) {
  if (PyErr_Occurred() != nullptr) throw nb::python_error{};
  throw error{error_code::spec,
              spec.is_scalar
                  ? fmt::format("the program expects the scalar `{}`", spec.name)
                  : fmt::format("the record has no `{}`. For a null, give None", spec.name),
              {},
              {.columns = {spec.name}}};
}

nb::object key_for(std::string const& name) {
  PyObject* made = nb::str{name.data(), name.size()}.release().ptr();
  PyUnicode_InternInPlace(&made);
  return nb::steal(made);
}

}  // namespace

record_runner::record_runner(transform_program const& program, nb::list const& readers,
                             nb::list const& writers, bool takes_any_layout)
    : program_{program} {
  for (transform_input_spec const& spec : program.inputs()) {
    inputs_.push_back({key_for(spec.name), readers[inputs_.size()],
                       takes_any_layout && spec.type == string_view ? string : spec.type});
  }
  for (transform_output_spec const& spec : program.outputs())
    outputs_.push_back({key_for(spec.name), writers[outputs_.size()], spec.type});
}

nb::object record_runner::run(nb::dict const& record, nb::dict const& scalars) const {
  std::vector<transform_input_spec> const& specs = program_.inputs();
  std::vector<one_value> held(inputs_.size());
  std::vector<column_view> arguments;
  arguments.reserve(inputs_.size());
  bool has_column = false;
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    place const& input = inputs_[i];
    has_column |= !specs[i].is_scalar;
    if (input.convert.is_none()) {
      arguments.emplace_back(column_parts{.type = null, .size = 1});
      continue;
    }
    nb::object const value = nb::borrow(
        PyDict_GetItemWithError((specs[i].is_scalar ? scalars : record).ptr(), input.name.ptr()));
    if (!value.is_valid()) fail_to_find(specs[i]);
    std::optional<column_view> column = plain_column(value, input.plain_type, held[i]);
    if (!column) {
      nb::object const converted = call_python(input.convert, value);
      auto const count = small_integer(converted);
      held[i].words = {count.value_or(0), count.value_or(0) >> 63};
      column = count ? view_of(specs[i].type, held[i]) : take_column(converted);
    }
    arguments.push_back(specs[i].is_scalar ? column->as_scalar() : *std::move(column));
  }

  table result;
  run_unlocked([&] {
    result = program_.run(arguments,
                          {.rows = has_column ? std::nullopt : std::optional<std::int64_t>{1}});
  });
  if (result.num_rows() == 0) return nb::none();
  nb::dict values;
  for (std::size_t i = 0; i < outputs_.size(); ++i) {
    place const& output = outputs_[i];
    column_view const& column = result.columns()[i];
    nb::object value;
    if (column.may_have_nulls() && !column.is_valid(0)) {
      value = nb::none();
    } else if (output.convert.is_none()) {
      value = plain_value_of(column);
    } else if (is_between(column.type(), type_id::date32, type_id::duration)) {
      value = call_python(output.convert, plain_value_of(column));
    } else {
      value =
          call_python(output.convert, exported_batch{table{{column}, 1}, {program_.outputs()[i]}});
    }
    if (PyDict_SetItem(values.ptr(), output.name.ptr(), value.ptr()) != 0) throw nb::python_error{};
  }
  return values;
}

void bind_records(nb::module_& module) {
  nb::class_<record_runner>(module, "RecordRunner").def("run", &record_runner::run);
}

}  // namespace jitform::python
