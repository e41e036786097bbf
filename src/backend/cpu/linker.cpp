#include "backend/cpu/linker.hpp"

#include "host/symbols.hpp"
#include "threads/fork_guard.hpp"

#include <jitform/error.hpp>

#include <llvm/Demangle/Demangle.h>
#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace jitform::cpu {
namespace {

namespace jitlink = llvm::jitlink;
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

// A program's code is one mapping and nothing of LLVM's. So to drop it takes no memory and no lock,
// and is safe at any stage of the process's exit.
struct linked_object final : loaded_code {
  linked_object() = default;
  linked_object(linked_object const&) = delete;
  linked_object& operator=(linked_object const&) = delete;
  ~linked_object() override {
    if (!pages.empty()) munmap(pages.data(), pages.size());
  }

  std::span<rt::kernel const> kernels() const noexcept override { return entries; }

  std::span<char> pages;
  std::vector<rt::kernel> entries;
};

// Maps the pages of one object, and leaves them to their owner when the session ends. They are
// writable until they have been filled, and only then get the rights of their segment.
class page_giver final : public jitlink::JITLinkMemoryManager {
 public:
  explicit page_giver(std::span<char>& pages) : pages_{pages} {}

  /// Whether the system refused a mapping or a change of rights for want of memory.
  bool is_starved = false;

  void allocate(jitlink::JITLinkDylib const*, jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override {
    done(place(graph));
  }

  void deallocate(std::vector<FinalizedAlloc> given, OnDeallocatedFunction done) override {
    for (FinalizedAlloc& each : given) each.release();
    done(llvm::Error::success());
  }

 private:
  struct filling final : InFlightAlloc {
    explicit filling(page_giver& from) : giver{from} {}
    void finalize(OnFinalizedFunction done) override { done(giver.protect()); }
    void abandon(OnAbandonedFunction done) override { done(llvm::Error::success()); }
    page_giver& giver;
  };

  llvm::Error refused(std::error_code why) {
    is_starved = why == std::errc::not_enough_memory;
    return llvm::errorCodeToError(why);
  }

  AllocResult place(jitlink::LinkGraph& graph) {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    jitlink::BasicLayout layout{graph};
    auto sizes = layout.getContiguousPageBasedLayoutSizes(page);
    if (!sizes) return sizes.takeError();
    void* const start =
        mmap(nullptr, sizes->total(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return refused({errno, std::generic_category()});
    pages_ = {static_cast<char*>(start), sizes->total()};

    char* next = pages_.data();
    for (auto& [group, segment] : layout.segments()) {
      constexpr auto both = llvm::sys::Memory::MF_WRITE | llvm::sys::Memory::MF_EXEC;
      auto const rights = orc::toSysMemoryProtectionFlags(group.getMemProt());
      if ((rights & both) == both)
        return llvm::createStringError("a section is both writable and executable");
      std::size_t const size = llvm::alignTo(segment.ContentSize + segment.ZeroFillSize, page);
      segment.Addr = orc::ExecutorAddr::fromPtr(next);
      segment.WorkingMem = next;
      segments_.emplace_back(llvm::sys::MemoryBlock{next, size}, rights);
      next += size;
    }
    if (auto why = layout.apply()) return why;
    return std::make_unique<filling>(*this);
  }

  llvm::Expected<FinalizedAlloc> protect() {
    for (auto const& [block, rights] : segments_) {
      // This also makes the instruction cache see the code.
      if (auto const why = llvm::sys::Memory::protectMappedMemory(block, rights))
        return refused(why);
    }
    return FinalizedAlloc{orc::ExecutorAddr::fromPtr(pages_.data())};
  }

  std::span<char>& pages_;
  std::vector<std::pair<llvm::sys::MemoryBlock, unsigned>> segments_;
};

// It lasts for one object, and so shares no state with other programs.
class link_session {
 public:
  link_session(std::unique_ptr<orc::ExecutorProcessControl> process, linked_object& result)
      : result_{result}, memory_{result.pages}, session_{std::move(process)} {
    session_.setErrorReporter(
        [this](llvm::Error why) { reported_ += llvm::toString(std::move(why)); });
  }
  link_session(link_session const&) = delete;
  link_session& operator=(link_session const&) = delete;
  ~link_session() { llvm::consumeError(session_.endSession()); }

  void link(llvm::StringRef object, std::size_t count) {
    orc::JITDylib& library = session_.createBareJITDylib("kernels");
    library.addGenerator(std::make_unique<host_functions>(missing_));
    if (auto why = layer_.add(library, llvm::MemoryBuffer::getMemBufferCopy(object)))
      refuse(std::move(why));
    for (std::size_t i = 0; i < count; ++i) {
      auto symbol = session_.lookup({&library}, "launch_" + std::to_string(i));
      if (!symbol) refuse(symbol.takeError());
      result_.entries.push_back(symbol->toPtr<rt::kernel>());
    }
  }

 private:
  [[noreturn]] void refuse(llvm::Error why) const {
    std::string const text = llvm::toString(std::move(why));
    if (memory_.is_starved)
      throw error{error_code::limit, "out of memory: the system gives no pages for the code"};
    throw error{error_code::compile,
                missing_.empty()
                    ? "the kernel does not link: " + (reported_.empty() ? text : reported_)
                    : "the UDF uses `" + missing_ + "`, which neither it nor jitform defines"};
  }

  linked_object& result_;
  std::string missing_;
  std::string reported_;
  page_giver memory_;
  orc::ExecutionSession session_;
  orc::ObjectLinkingLayer layer_{session_, memory_};
};

}  // namespace

std::unique_ptr<loaded_code> link(std::span<std::byte const> object, std::size_t kernels) {
  auto code = std::make_unique<linked_object>();
  fork_guard const guard;
  auto process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!process)
    throw error{error_code::internal, "ORC does not start: " + llvm::toString(process.takeError())};
  link_session{std::move(*process), *code}.link(
      {reinterpret_cast<char const*>(object.data()), object.size()}, kernels);
  return code;
}

}  // namespace jitform::cpu
