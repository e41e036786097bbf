#include "engine/host_code.hpp"

#include "engine/rewrite.hpp"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/TargetMachine.h>

namespace jitform::hip_stand_in {
namespace {

constexpr char const* host_triple = "x86_64-unknown-linux-gnu";

template <class T>
std::unique_ptr<T, void (*)(T*)> own(T* object, void (*dispose)(T*)) {
  return {object, dispose};
}

std::string take(char* message) {
  auto const owned = own(message, LLVMDisposeMessage);
  return message ? message : "";
}

void check(LLVMErrorRef error) {
  if (!error) return;
  throw unsupported_code{own(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage).get()};
}

LLVMTargetMachineRef make_host_machine() {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  // Kernels here run for a moment: the time to compile them counts for more.
  return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), host_triple, "x86-64",
                                 take(LLVMGetHostCPUFeatures()).c_str(), LLVMCodeGenLevelNone,
                                 LLVMRelocPIC, LLVMCodeModelSmall);
}

LLVMModuleRef parse(LLVMContextRef context, std::string_view bitcode) {
  // The default handler ends the process.
  LLVMContextSetDiagnosticHandler(context, [](LLVMDiagnosticInfoRef, void*) {}, nullptr);
  auto const buffer =
      own(LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data(), bitcode.size(), ""),
          LLVMDisposeMemoryBuffer);
  LLVMModuleRef module = nullptr;
  if (LLVMParseBitcodeInContext2(context, buffer.get(), &module))
    throw unsupported_code{"the bitcode is damaged"};
  return module;
}

LLVMMemoryBufferRef emit(LLVMTargetMachineRef machine, LLVMModuleRef module) {
  char* why = nullptr;
  bool const broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &why);
  if (std::string const text = take(why); broken) throw unsupported_code{text};
  LLVMMemoryBufferRef object = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &why, &object))
    throw unsupported_code{take(why)};
  return object;
}

void link(LLVMMemoryBufferRef object, host_code& code) {
  LLVMOrcLLJITRef jit = nullptr;
  check(LLVMOrcCreateLLJIT(&jit, nullptr));
  code.machine_code = {jit,
                       [](LLVMOrcLLJITRef done) { LLVMConsumeError(LLVMOrcDisposeLLJIT(done)); }};
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  check(LLVMOrcLLJITAddObjectFile(jit, library, object));
  // What the host's code generator calls for ldexp, 128-bit division and the like.
  for (char const* const name : {"libm.so.6", "libgcc_s.so.1"}) {
    LLVMOrcDefinitionGeneratorRef symbols = nullptr;
    check(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(&symbols, name, 0, nullptr, nullptr));
    LLVMOrcJITDylibAddGenerator(library, symbols);
  }
  LLVMOrcExecutorAddress address = 0;
  check(LLVMOrcLLJITLookup(jit, &address, address_table));
  // NOLINTBEGIN(performance-no-int-to-ptr)
  auto const* next = reinterpret_cast<std::uintptr_t const*>(address);
  for (variable& each : code.variables) each.address = *next++;
  for (kernel& each : code.kernels)
    each.run_thread = reinterpret_cast<void (*)(std::byte const*)>(*next++);
  // NOLINTEND(performance-no-int-to-ptr)
}

}  // namespace

host_code compile_for_host(std::string_view bitcode) {
  auto const context = own(LLVMContextCreate(), LLVMContextDispose);
  auto const module = own(parse(context.get(), bitcode), LLVMDisposeModule);
  auto const machine = own(make_host_machine(), LLVMDisposeTargetMachine);
  auto const layout = own(LLVMCreateTargetDataLayout(machine.get()), LLVMDisposeTargetData);

  host_code code;
  LLVMStripModuleDebugInfo(module.get());
  rewrite_module(module.get(), layout.get(), code);
  LLVMSetTarget(module.get(), host_triple);
  LLVMSetModuleDataLayout(module.get(), layout.get());
  link(emit(machine.get(), module.get()), code);
  return code;
}

}  // namespace jitform::hip_stand_in
