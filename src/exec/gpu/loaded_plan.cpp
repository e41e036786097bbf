#include "exec/gpu/loaded_plan.hpp"

#include "columns/layout.hpp"
#include "exec/gpu/library_product.hpp"

#include <map>

namespace jitform::gpu {

loaded_plan::loaded_plan(device& target, plan const& steps, std::shared_ptr<module const> launches,
                         std::shared_ptr<module const> shared,
                         std::shared_ptr<module const> for_lists, lowering wanted)
    : on{target},
      code{std::move(launches)},
      support_code{std::move(shared)},
      kernels{*support_code},
      gemm{wanted == lowering::library ? library_for(steps, on) : nullptr},
      prepared(steps.slots.size()),
      scratch_used(steps.kernels.size()) {
  if (for_lists != nullptr) lists.emplace(std::move(for_lists));
  queue work{on, nullptr, nullptr};
  std::map<void const*, memory> copies;  // Many nodes may read one table, such as a zone's.
  for (std::size_t i = 0; i < steps.slots.size(); ++i) {
    prepared_data const& data = steps.slots[i].prepared;
    if (steps.slots[i].is != slot::role::prepared) continue;
    memory& copy = copies[data.address.get()];
    if (!copy) copy = work.send(data.address.get(), static_cast<std::int64_t>(data.bytes));
    prepared[i] = copy;
  }
  if (work.waits()) work.finish();
}

bool can_gather(data_type const& type) { return layout_of(type).kind <= layout_kind::views; }

}  // namespace jitform::gpu
