#include "engine/rewrite.hpp"
#include "engine/shared_memory.hpp"

#include <fmt/core.h>

namespace jitform::hip_stand_in {
namespace {

constexpr unsigned shared_space = 3;
constexpr auto whole_function = static_cast<LLVMAttributeIndex>(LLVMAttributeFunctionIndex);

std::vector<LLVMValueRef> list(LLVMValueRef first, LLVMValueRef (*next)(LLVMValueRef)) {
  std::vector<LLVMValueRef> all;
  for (LLVMValueRef each = first; each; each = next(each)) all.push_back(each);
  return all;
}

std::string attribute(LLVMValueRef function, std::string_view name) {
  LLVMAttributeRef found =
      LLVMGetStringAttributeAtIndex(function, whole_function, name.data(), name.size());
  if (!found) return {};
  unsigned size = 0;
  char const* const value = LLVMGetStringAttributeValue(found, &size);
  return {value, size};
}

unsigned attribute_kind(std::string_view name) {
  return LLVMGetEnumAttributeKindForName(name.data(), name.size());
}

/// Gives shared variables their addresses, and returns the others.
std::vector<LLVMValueRef> place_variables(LLVMModuleRef module, host_code& code) {
  LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetModuleContext(module));
  std::vector<LLVMValueRef> kept;
  for (LLVMValueRef global : list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal)) {
    if (name_of(global) == "llvm.global_ctors")
      throw unsupported_code{"it has variables with constructors"};
    if (name_of(global).starts_with("llvm.")) {
      LLVMDeleteGlobal(global);
      continue;
    }
    std::size_t const size =
        LLVMABISizeOfType(LLVMGetModuleDataLayout(module), LLVMGlobalGetValueType(global));
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == shared_space) {
      bool const dynamic = LLVMIsDeclaration(global);
      if (!dynamic) code.shared_sizes.push_back(size);
      auto const address = shared_memory::address_of(dynamic ? 0 : code.shared_sizes.size());
      LLVMReplaceAllUsesWith(global,
                             LLVMConstIntToPtr(LLVMConstInt(word, address, 0), LLVMTypeOf(global)));
      LLVMDeleteGlobal(global);
    } else if (!LLVMIsDeclaration(global)) {
      code.variables.push_back({.size = size, .writable = !LLVMIsGlobalConstant(global)});
      LLVMSetUnnamedAddress(global, LLVMNoUnnamedAddr);  // Or two might come to share their bytes.
      kept.push_back(global);
    }
  }
  return kept;
}

kernel describe(LLVMValueRef function) {
  kernel found{.name = std::string{name_of(function)}};
  if (attribute(function, "denormal-fp-math-f32").starts_with("preserve-sign"))
    throw unsupported_code{fmt::format("`{}` flushes subnormal numbers to zero", found.name)};
  if (attribute(function, "target-features").find("+wavefrontsize32") != std::string::npos)
    found.wave_size = 32;
  if (auto const range = attribute(function, "amdgpu-flat-work-group-size"); !range.empty())
    found.max_threads = std::stoul(range.substr(range.find(',') + 1));
  return found;
}

/// Adds a function that calls the kernel with arguments laid out as the device has them.
LLVMValueRef add_entry(LLVMValueRef function, kernel& described) {
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMContextRef context = LLVMGetModuleContext(module);
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(module);
  LLVMTypeRef word = LLVMInt64TypeInContext(context);
  LLVMValueRef entry = LLVMAddFunction(
      module, "stand_in.entry", LLVMFunctionType(LLVMVoidTypeInContext(context), &word, 1, 0));
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, entry, ""));

  std::vector<LLVMValueRef> arguments;
  for (unsigned i = 0; i < LLVMCountParams(function); ++i) {
    LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
    // A struct is passed as a pointer to its place among the arguments.
    LLVMAttributeRef in_place =
        LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("byref"));
    LLVMAttributeRef align = LLVMGetEnumAttributeAtIndex(function, i + 1, attribute_kind("align"));
    LLVMTypeRef stored = in_place ? LLVMGetTypeAttributeValue(in_place) : type;
    std::size_t const alignment = in_place && align ? LLVMGetEnumAttributeValue(align)
                                                    : LLVMABIAlignmentOfType(layout, stored);
    std::size_t const offset = (described.argument_bytes + alignment - 1) / alignment * alignment;
    described.parameters.push_back({offset, LLVMABISizeOfType(layout, stored)});
    described.argument_bytes = offset + described.parameters.back().size;

    LLVMValueRef value = LLVMBuildIntToPtr(
        builder, LLVMBuildAdd(builder, LLVMGetParam(entry, 0), LLVMConstInt(word, offset, 0), ""),
        in_place ? type : LLVMPointerTypeInContext(context, 0), "");
    if (!in_place) {
      value = LLVMBuildLoad2(builder, type, value, "");
      LLVMSetAlignment(value, 1);
    }
    arguments.push_back(value);
    LLVMRemoveEnumAttributeAtIndex(function, i + 1, attribute_kind("byref"));
  }
  LLVMSetFunctionCallConv(function, LLVMCCallConv);
  LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments.data(),
                 arguments.size(), "");
  LLVMBuildRetVoid(builder);
  LLVMDisposeBuilder(builder);
  return entry;
}

void add_address_table(LLVMModuleRef module, std::vector<LLVMValueRef> listed) {
  LLVMTypeRef word = LLVMInt64TypeInContext(LLVMGetModuleContext(module));
  for (LLVMValueRef& each : listed) each = LLVMConstPtrToInt(each, word);
  LLVMValueRef table = LLVMConstArray2(word, listed.data(), listed.size());
  LLVMSetInitializer(LLVMAddGlobal(module, LLVMTypeOf(table), address_table), table);
}

}  // namespace

void rewrite_module(LLVMModuleRef module, LLVMTargetDataRef host, host_code& code) {
  std::vector<LLVMValueRef> listed = place_variables(module, code);
  for (LLVMValueRef function : list(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    if (LLVMIsDeclaration(function)) continue;
    rewrite_body(function, host);
    if (LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv)
      listed.push_back(add_entry(function, code.kernels.emplace_back(describe(function))));
    for (std::string_view const name : {"target-cpu", "target-features"})
      LLVMRemoveStringAttributeAtIndex(function, whole_function, name.data(), name.size());
  }
  add_address_table(module, std::move(listed));
}

}  // namespace jitform::hip_stand_in
