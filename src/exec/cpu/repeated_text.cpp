#include "exec/cpu/repeated_text.hpp"

#include "columns/layout.hpp"
#include "columns/long_passes.hpp"
#include "exec/contract.hpp"
#include "types/type_traits.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace jitform::cpu {
namespace {

// What is written is doubled for as long as it stays in the nearest cache, and then copied.
buffer copies_of(std::string_view bytes, std::int64_t count) {
  constexpr std::int64_t cached = 8 << 10;
  std::int64_t const size = std::ssize(bytes) * count;
  buffer made{static_cast<std::size_t>(size)};
  if (size == 0) return made;
  std::int64_t step = std::ssize(bytes);
  copy_stoppably(made.data(), bytes.data(), step);
  for (std::int64_t done = step; done < size;) {
    if (step < cached) step = done;
    std::int64_t const more = std::min(step, size - done);
    copy_stoppably(made.data() + done, made.data(), more);
    done += more;
  }
  return made;
}

template <class Offset>
buffer multiples_of(std::int64_t size, std::int64_t count) {
  buffer made{static_cast<std::size_t>(count) * sizeof(Offset)};
  auto* const out = made.as<Offset>();
  Offset next = 0;
  for_each_index(count, [&](std::int64_t i) {
    out[i] = next;
    next += static_cast<Offset>(size);
  });
  return made;
}

}  // namespace

column_buffers repeated_text(std::size_t index, transform_output_spec const& spec,
                             std::string_view text, std::int64_t rows, run_budget& budget) {
  std::int64_t const size = std::ssize(text);
  if (is_view(spec.type)) {
    check_text_fits(index, spec, size, size);
    bool const is_inline = size <= byte_view::most_inline;
    std::array<char, sizeof(byte_view)> view{};
    auto const narrow = static_cast<std::int32_t>(size);
    std::memcpy(view.data(), &narrow, sizeof narrow);
    text.copy(&view[sizeof narrow], is_inline ? text.size() : sizeof(byte_view::prefix));
    return {.values = copies_of({view.data(), view.size()}, rows),
            .bytes = copies_of(text, is_inline ? 0 : 1)};
  }
  check_text_fits(
      index, spec,
      static_cast<std::int64_t>(std::min<int128>(int128{size} * rows, run_budget::most)));
  budget.take(rows, size);
  return {.values = bit_width(spec.type) == 32 ? multiples_of<std::uint32_t>(size, rows + 1)
                                               : multiples_of<std::uint64_t>(size, rows + 1),
          .bytes = copies_of(text, rows)};
}

}  // namespace jitform::cpu
