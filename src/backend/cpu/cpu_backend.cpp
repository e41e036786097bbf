#include "backend/cpu/cpu_backend.hpp"

#include "backend/cpu/frontend.hpp"
#include "backend/cpu/linker.hpp"
#include "backend/cpu/optimizer.hpp"
#include "threads/exit_guard.hpp"
#include "threads/fork_guard.hpp"
#include "threads/headroom.hpp"
#include "threads/large_stack.hpp"
#include "types/fail.hpp"

#include <fmt/format.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <deque>

namespace jitform::cpu {
namespace {

// glibc maps 128 MiB to give a new thread its heap. The rest grows with the source.
std::size_t room_to_compile(std::string_view source, header_map const& headers) {
  std::size_t text = source.size();
  for (auto const& header : headers) text += header.second.size();
  return large_stack_bytes + (std::size_t{160} << 20) + 128 * text;
}

class cpu_backend final : public backend {
 public:
  cpu_backend(machine target, std::string const& compiler)
      : machine_{std::move(target)},
        identity_{
            {"options", fmt::format("{} {}", fmt::join(language_options(), " "), pass_pipeline())},
            {"compiler", compiler},
            {"target", machine_.triple + " " + machine_.cpu},
            {"features", fmt::format("{}", fmt::join(machine_.features, " "))}} {}

  std::string_view target() const noexcept override { return machine_.target; }
  std::string_view runtime_folder() const noexcept override { return cpu::runtime_folder; }
  std::vector<std::pair<std::string_view, std::string>> identity() const override {
    return identity_;
  }

  std::vector<std::byte> compile(std::string_view source,
                                 header_map const& headers) const override {
    std::vector<std::byte> object;
    fork_guard const guard;
    check_headroom(room_to_compile(source, headers), "a compile");
    on_large_stack([&] {
      exit_guard const compiling;
      llvm::LLVMContext context;  // A fresh one, as a context never frees its types and constants.
      object = to_object(machine_, *to_ir(machine_, source, headers, context));
    });
    return object;
  }

  bool can_run() const noexcept { return machine_.lacking.empty(); }

  void check_can_run() const override {
    if (can_run()) return;
    fail(error_code::device,
         "this machine cannot run code for {}: it lacks {}. To only fill the cache, set "
         "program_options.compile_only",
         machine_.target, machine_.lacking);
  }

  std::unique_ptr<loaded_code> load(std::span<std::byte const> code,
                                    std::size_t kernels) const override {
    check_can_run();
    check_headroom((std::size_t{2} << 20) + 16 * code.size(), "loading the code");
    return link(code, kernels);
  }

 private:
  machine machine_;
  std::vector<std::pair<std::string_view, std::string>> identity_;
};

// Never destroyed: programs may be built while the process exits.
std::deque<cpu_backend> const& all_backends() {
  fork_guard const guard;
  static auto const* const backends = [] {
    auto* const made = new std::deque<cpu_backend>;
    std::string const compiler = frontend_identity() + ", " + optimizer_identity();
    for (machine& target : known_machines()) made->emplace_back(std::move(target), compiler);
    return made;
  }();
  return *backends;
}

}  // namespace

std::vector<backend const*> backends_for(std::string_view target) {
  std::vector<backend const*> chosen;
  std::vector<std::string_view> known;
  for (cpu_backend const& candidate : all_backends()) {
    known.push_back(candidate.target());
    if (target == "cpu" ? candidate.can_run() : candidate.target() == target)
      chosen.push_back(&candidate);
  }
  if (chosen.empty()) {
    fail(error_code::unsupported, "unknown target `{}`. The targets are {}, cuda and hip", target,
         fmt::join(known, ", "));
  }
  return chosen;
}

}  // namespace jitform::cpu
