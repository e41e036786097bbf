// Reads the notation of signature.hpp, at compile time to check a row and at run time to use it.
#pragma once

#include "graph/signature.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace jitform {

class signature_parser {
 public:
  constexpr explicit signature_parser(std::string_view text) : rest_{text} {}

  constexpr std::vector<overload> run() && {
    std::vector<overload> found;
    do {
      found.push_back(read_overload());
    } while (skip("; "));
    require(rest_.empty(), "text follows the last overload");
    return found;
  }

 private:
  struct type_name {
    std::string_view name;
    type_id first;
    type_id last = first;
    bool is_concrete = false;
  };

  // A name that is listed twice has the members of both entries.
  static constexpr auto vocabulary() {
    using enum type_id;
    auto const concrete = [](std::string_view name, type_id id) {
      return type_name{name, id, id, true};
    };
    return std::to_array<type_name>({
        concrete("null", null),
        concrete("boolean", boolean),
        concrete("int8", int8),
        concrete("int16", int16),
        concrete("int32", int32),
        concrete("int64", int64),
        concrete("uint8", uint8),
        concrete("uint16", uint16),
        concrete("uint32", uint32),
        concrete("uint64", uint64),
        concrete("float32", float32),
        concrete("float64", float64),
        concrete("string", string),
        concrete("binary", binary),
        concrete("date32", date32),
        concrete("interval", type_id::interval),
        concrete("uuid", type_id::uuid),
        {"integer", int8, uint64},
        {"float", float32, float64},
        {"float", float16, float8_e8m0fnu},
        {"narrow_float", float16, float8_e8m0fnu},
        {"decimal", decimal128, decimal128},
        {"number", int8, decimal128},
        {"number", float16, float8_e8m0fnu},
        {"date", date32, date64},
        {"time", time32, time64},
        {"timestamp", timestamp, timestamp},
        {"duration", duration, duration},
        {"temporal", date32, duration},
        {"struct", structure, structure},
        {"list", list, list},
        {"map", map, map},
        {"nested", structure, structure},
        {"nested", list, map},
        {"lambda", null, null},
        {"any", null, other},
    });
  }

  // In a row this stops the compiler, which shows the reason.
  static constexpr void require(bool holds, char const* reason) {
    if (!holds) throw std::logic_error{reason};
  }

  constexpr bool skip(std::string_view token) {
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  constexpr std::string_view read_while(auto const& belongs) {
    std::size_t size = 0;
    while (size < rest_.size() && belongs(rest_[size])) ++size;
    std::string_view const run = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return run;
  }

  static constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

  constexpr std::string_view read_name() {
    std::string_view const name =
        read_while([](char c) { return (c >= 'a' && c <= 'z') || is_digit(c) || c == '_'; });
    require(!name.empty(), "a name is missing");
    return name;
  }

  constexpr int read_count(int otherwise) {
    std::string_view const digits = read_while(is_digit);
    int count = 0;
    for (char const digit : digits) count = 10 * count + (digit - '0');
    return digits.empty() ? otherwise : count;
  }

  constexpr void add_named_type(type_pattern& pattern) {
    std::string_view const name = read_name();
    bool const is_first = pattern.members == 0;
    bool is_known = false;
    pattern.concrete = std::optional<type_id>{};
    for (type_name const& entry : vocabulary()) {
      if (entry.name != name) continue;
      is_known = true;
      pattern.members |= (std::uint64_t{2} << static_cast<int>(entry.last)) -
                         (std::uint64_t{1} << static_cast<int>(entry.first));
      if (is_first && entry.is_concrete) pattern.concrete = std::optional{entry.first};
    }
    require(is_known, "the vocabulary has no such type");
  }

  constexpr type_pattern read_types() {
    std::string_view const start = rest_;
    type_pattern pattern;
    if (skip("T")) {
      pattern.is_variable = true;
    } else if (skip("tensor(")) {
      pattern.members = read_types().members;  // Shapes are for the row's callback to check.
      require(skip(")"), "`)` is missing");
    } else {
      do {
        add_named_type(pattern);
      } while (skip("|"));
    }
    pattern.text = start.substr(0, start.size() - rest_.size());
    return pattern;
  }

  constexpr parameter read_parameter() {
    parameter read;
    read.name = read_name();
    require(skip(": "), "a parameter is written `name: type`");
    read.is_constant = skip("constant ");
    read.type = read_types();
    if (skip(" as ")) {
      read.converted_to = read_types().concrete;
      require(read.converted_to.has_value(), "`as` needs a concrete type");
    }
    if (skip("?")) {
      read.count = {0, 1};
    } else if (skip("...")) {
      read.count = {1, arity::many};
    } else if (skip("{")) {
      read.count.min = read_count(0);
      require(skip(","), "a count is written `{min,max}`");
      read.count.max = read_count(arity::many);
      require(skip("}"), "`}` is missing");
    }
    return read;
  }

  constexpr void read_parameters(overload& read) {
    require(skip("("), "an overload starts with `(`");
    while (!skip(")")) {
      bool const is_first = read.parameters.empty();
      require(is_first || skip(", "), "`, ` or `)` is missing");
      require(is_first || read.parameters.back().count.max == 1, "only the last parameter repeats");
      arity const count = read.parameters.emplace_back(read_parameter()).count;
      require(count.min == 0 || read.operands.min == read.operands.max,
              "optional parameters come last");
      read.operands.min += count.min;
      read.operands.max = count.max == arity::many ? count.max : read.operands.max + count.max;
    }
  }

  constexpr overload read_overload() {
    overload read;
    read_parameters(read);
    require(skip(" -> "), "` -> ` is missing");
    read.result = read_types();
    read.adds_nulls = skip(" or null");
    read.can_fail = skip(" or error");
    if (skip(" for T: ")) {
      read.bound = read_types();
      read.as_float = skip(" as float");
      read.or_wider = !read.as_float && skip(" or wider");
    }
    if (skip(" where ")) read.condition = read_while([](char c) { return c != ';'; });

    bool has_variable = false;
    for (parameter& each : read.parameters) {
      if (each.type.is_variable) each.type.members = read.bound.members;
      has_variable |= each.type.is_variable;
    }
    require(has_variable == (read.bound.members != 0), "`T` and `for T: ` go together");
    require(has_variable || !read.result.is_variable, "no parameter says what `T` is");
    return read;
  }

  std::string_view rest_;
};

consteval signature::signature(char const* written) : text{written}, operands{arity::many, 0} {
  for (overload const& each : signature_parser{text}.run()) {
    operands = {std::min(operands.min, each.operands.min),
                std::max(operands.max, each.operands.max)};
  }
}

}  // namespace jitform
