#include "backend/cpu/linker.hpp"

#include "host/symbols.hpp"
#include "threads/fork_guard.hpp"

#include <jitform/error.hpp>

#include <llvm/Demangle/Demangle.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

namespace jitform::cpu {
namespace {

namespace orc = llvm::orc;

class host_functions final : public orc::DefinitionGenerator {
 public:
  explicit host_functions(std::string& missing) : missing_{missing} {}

  llvm::Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib& library,
                            orc::JITDylibLookupFlags, orc::SymbolLookupSet const& wanted) override {
    orc::SymbolMap found;
    for (auto const& [name, flags] : wanted) {
      if (void const* const address = host::find_symbol(*name)) {
        found[name] = {orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
      } else {
        missing_ = llvm::demangle(*name);
      }
    }
    return found.empty() ? llvm::Error::success()
                         : library.define(orc::absoluteSymbols(std::move(found)));
  }

 private:
  std::string& missing_;
};

// A session to itself shares no state with other programs, and ending it frees everything.
class linked_object final : public loaded_code {
 public:
  explicit linked_object(std::unique_ptr<orc::ExecutorProcessControl> process)
      : session_{std::move(process)} {
    session_.setErrorReporter(
        [this](llvm::Error why) { reported_ += llvm::toString(std::move(why)); });
  }
  linked_object(linked_object const&) = delete;
  linked_object& operator=(linked_object const&) = delete;
  ~linked_object() override {
    fork_guard const guard;
    llvm::consumeError(session_.endSession());
  }

  void link(llvm::StringRef object, std::size_t count) {
    orc::JITDylib& library = session_.createBareJITDylib("kernels");
    library.addGenerator(std::make_unique<host_functions>(missing_));
    if (auto why = layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)))
      refuse(std::move(why));
    for (std::size_t i = 0; i < count; ++i) {
      auto symbol = session_.lookup({&library}, "launch_" + std::to_string(i));
      if (!symbol) refuse(symbol.takeError());
      kernels_.push_back(symbol->toPtr<rt::kernel>());
    }
  }

  std::span<rt::kernel const> kernels() const noexcept override { return kernels_; }

 private:
  [[noreturn]] void refuse(llvm::Error why) const {
    std::string const text = llvm::toString(std::move(why));
    throw error{error_code::compile,
                missing_.empty()
                    ? "the kernel does not link: " + (reported_.empty() ? text : reported_)
                    : "the UDF uses `" + missing_ + "`, which neither it nor jitform defines"};
  }

  std::string missing_;
  std::string reported_;
  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer layer_{session_};
  std::vector<rt::kernel> kernels_;
};

}  // namespace

std::unique_ptr<loaded_code> link(std::span<std::byte const> object, std::size_t kernels) {
  fork_guard const guard;
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    throw error{error_code::internal, "ORC does not start: " + llvm::toString(process.takeError())};
  auto code = std::make_unique<linked_object>(std::move(*process));
  code->link({reinterpret_cast<char const*>(object.data()), object.size()}, kernels);
  return code;
}

}  // namespace jitform::cpu
