#include "exec/cpu/failed_rows.hpp"

#include "columns/long_passes.hpp"
#include "columns/masking.hpp"
#include "columns/selection.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

namespace jitform::cpu {
namespace {

using code = std::uint16_t;

buffer no_failures(std::int64_t rows) {
  buffer codes{static_cast<std::size_t>(rows) * sizeof(code)};
  std::memset(codes.data(), 0, codes.size());
  return codes;
}

// As when it is raised, a row's failure is the lowest code among its elements.
void add_later(code* codes, code const* later, std::int64_t rows, std::int64_t elements) {
  for_each_index(rows, [&](std::int64_t row) {
    if (codes[row] != 0) return;
    code lowest = UINT16_MAX;  // Each is one less, so that none comes last.
    for (std::int64_t i = 0; i < elements; ++i)
      lowest = std::min(lowest, static_cast<code>(later[row * elements + i] - 1));
    codes[row] = static_cast<code>(lowest + 1);
  });
}

}  // namespace

void failed_rows::prepare(run_state& run, stage const& work, std::int64_t rows) {
  for (std::size_t const slot : work.failures) {
    std::int64_t const width = run.steps.slots[slot].width;
    run.budget.take(rows, width);
    run.slots[slot] = {.values =
                           stored_.emplace_back(static_cast<std::size_t>(rows * width)).data()};
  }
}

void failed_rows::gather(run_state& run, stage const& work, std::int64_t rows,
                         selection const* selected) {
  // After a `limit` error the run ends in that, and the stored codes are not complete.
  if (rows == 0) {
    codes_ = {};
    stored_.clear();
    return;
  }
  if (selected != nullptr && codes_.data() != nullptr) {
    auto const all = static_cast<std::int64_t>(codes_.size() / sizeof(code));
    codes_ = select_values({selected->mask(), all, rows}, codes_.data(), sizeof(code));
    codes_.shrink(static_cast<std::size_t>(rows) * sizeof(code));
  }
  for (std::size_t i = 0; i < stored_.size(); ++i) {
    std::int64_t const elements =
        run.steps.slots[work.failures[i]].width / std::int64_t{sizeof(code)};
    if (codes_.data() == nullptr && elements == 1) {
      codes_ = std::move(stored_[i]);
      continue;
    }
    if (codes_.data() == nullptr) codes_ = no_failures(rows);
    add_later(codes_.as<code>(), stored_[i].as<code>(), rows, elements);
  }
  stored_.clear();
  if (!work.mask || codes_.data() == nullptr) return;
  buffer const failed = nonzero_bits(codes_.as<code>(), rows);
  auto* const mask = static_cast<std::byte*>(run.slots[*work.mask].values);
  std::transform(mask, mask + failed.size(), failed.data(), mask, std::bit_or{});
}

buffer failed_rows::take(std::int64_t rows) {
  return codes_.data() != nullptr ? std::move(codes_) : no_failures(rows);
}

}  // namespace jitform::cpu
