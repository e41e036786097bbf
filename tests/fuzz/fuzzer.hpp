// What each fuzzer defines, and driver.cpp hands to libFuzzer.
#pragma once

#include <jitform/error.hpp>

#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

namespace jitform::fuzz {

using strings = std::vector<std::string>;

/// Aborts if the library does wrong by `input`, which ends where its block of memory does.
void check(std::string_view input);

/// The inputs that a run starts from.
strings seeds();

/// The dictionary, in kinds of word that can stand for each other. Exchanging two keeps an input
/// well formed, which a change of bytes seldom does.
std::vector<strings> words();

void require(bool holds, std::string_view what,
             std::source_location where = std::source_location::current());

/// What `step` gives, or nothing if it refuses its input. Any other exception ends the run.
template <class Step>
auto unless_refused(Step const& step) -> std::optional<decltype(step())> {
  try {
    return step();
  } catch (error const& refusal) {
    require(refusal.code() != error_code::internal, refusal.what());
    return std::nullopt;
  }
}

/// The parts of `text` between separators.
strings split(std::string_view text, char separator = ' ');

std::string read_file(std::string const& path);

}  // namespace jitform::fuzz
