#include "engine/intrinsics.hpp"
#include "engine/rewrite.hpp"
#include "engine/thread.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace jitform::hip_stand_in {
namespace {

using value = LLVMValueRef;

bool is_pointer(value v) { return LLVMGetTypeKind(LLVMTypeOf(v)) == LLVMPointerTypeKind; }

bool may_fuse(value v) { return LLVMGetFastMathFlags(v) & LLVMFastMathAllowContract; }

class rewriter {
 public:
  rewriter(value function, LLVMTargetDataRef host)
      : function_{function}, module_{LLVMGetGlobalParent(function)}, host_{host} {}
  rewriter(rewriter const&) = delete;
  rewriter& operator=(rewriter const&) = delete;
  ~rewriter() { LLVMDisposeBuilder(builder_); }

  /// Adds instructions before this one, and may remove it.
  void visit(value instruction) {
    LLVMPositionBuilderBefore(builder_, instruction);
    auto const operand = [&](unsigned i) { return LLVMGetOperand(instruction, i); };
    switch (LLVMGetInstructionOpcode(instruction)) {
      case LLVMLoad:
        route(instruction, 0, instruction, shares(instruction) ? touch::atomic_load : touch::load);
        break;
      case LLVMStore:
        route(instruction, 1, operand(0),
              shares(instruction) ? touch::atomic_update : touch::store);
        break;
      case LLVMAtomicRMW:
      case LLVMAtomicCmpXchg: route(instruction, 0, operand(1), touch::atomic_update); break;
      case LLVMFence: LLVMInstructionEraseFromParent(instruction); break;
      case LLVMGetElementPtr: require_same_layout(LLVMGetGEPSourceElementType(instruction)); break;
      case LLVMUDiv:
      case LLVMURem: guard_division(operand(0), operand(1), false); break;
      case LLVMSDiv:
      case LLVMSRem: guard_division(operand(0), operand(1), true); break;
      case LLVMFAdd:
      case LLVMFSub: fuse(instruction); break;
      case LLVMFRem: replace(instruction, rough_remainder(operand(0), operand(1))); break;
      case LLVMUnreachable: fail_if(number(1), defect::unreachable); break;
      case LLVMCall: visit_call(instruction); break;
      default: break;
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view what) const {
    throw unsupported_code{fmt::format("`{}` uses {}", name_of(function_), what)};
  }

  static bool shares(value instruction) {
    return LLVMGetVolatile(instruction) ||
           LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
  }

  static void replace(value instruction, value with) {
    if (LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, with);
    LLVMInstructionEraseFromParent(instruction);
  }

  value number(std::uint64_t n) const { return LLVMConstInt(word_, n, 0); }
  value widened(value v) const { return LLVMBuildZExtOrBitCast(builder_, v, word_, ""); }

  value call(std::uintptr_t function, LLVMTypeRef result, std::vector<value> arguments) const {
    std::vector<LLVMTypeRef> types(arguments.size());
    std::ranges::transform(arguments, types.begin(), LLVMTypeOf);
    return LLVMBuildCall2(builder_, LLVMFunctionType(result, types.data(), types.size(), 0),
                          LLVMConstIntToPtr(number(function), pointer_), arguments.data(),
                          arguments.size(), "");
  }

  value math(std::string_view name, std::vector<value> arguments) const {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    value function = LLVMGetIntrinsicDeclaration(
        module_, LLVMLookupIntrinsicID(name.data(), name.size()), &type, 1);
    return LLVMBuildCall2(builder_, LLVMGlobalGetValueType(function), function, arguments.data(),
                          arguments.size(), "");
  }

  void fail_if(value condition, defect what) const {
    call(reinterpret_cast<std::uintptr_t>(&stop_if), LLVMVoidTypeInContext(context_),
         {widened(condition), number(static_cast<unsigned>(what))});
  }

  value bytes_at(value address, value size, unsigned alignment, touch how) const {
    return call(reinterpret_cast<std::uintptr_t>(&reach), pointer_,
                {LLVMBuildPtrToInt(builder_, address, word_, ""), widened(size), number(alignment),
                 number(static_cast<unsigned>(how))});
  }

  void route(value instruction, unsigned address_operand, value moved, touch how) const {
    value address = LLVMGetOperand(instruction, address_operand);
    if (LLVMIsAAllocaInst(address)) return;
    require_same_layout(LLVMTypeOf(moved));
    value size = number(LLVMStoreSizeOfType(device_, LLVMTypeOf(moved)));
    LLVMSetOperand(instruction, address_operand,
                   bytes_at(address, size, LLVMGetAlignment(instruction), how));
    if (how == touch::load || how == touch::store) LLVMSetAlignment(instruction, 1);
  }

  void require_same_layout(LLVMTypeRef type) const {
    bool same = LLVMABISizeOfType(device_, type) == LLVMABISizeOfType(host_, type);
    if (LLVMGetTypeKind(type) == LLVMArrayTypeKind) require_same_layout(LLVMGetElementType(type));
    if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
      for (unsigned i = 0; i < LLVMCountStructElementTypes(type); ++i) {
        same &= LLVMOffsetOfElement(device_, type, i) == LLVMOffsetOfElement(host_, type, i);
        require_same_layout(LLVMStructGetTypeAtIndex(type, i));
      }
    }
    if (same) return;
    std::unique_ptr<char, void (*)(char*)> const text{LLVMPrintTypeToString(type),
                                                      LLVMDisposeMessage};
    refuse(fmt::format("`{}`, which the host lays out differently", text.get()));
  }

  /// These are undefined in the source, and would end the process on the host.
  void guard_division(value a, value b, bool is_signed) const {
    LLVMTypeRef type = LLVMTypeOf(b);
    if (LLVMIsConstant(b) || LLVMGetTypeKind(type) != LLVMIntegerTypeKind) return;
    auto const equals = [&](value x, value y) {
      return LLVMBuildICmp(builder_, LLVMIntEQ, x, y, "");
    };
    fail_if(equals(b, LLVMConstNull(type)), defect::division_by_zero);
    if (!is_signed) return;
    value lowest = LLVMBuildShl(builder_, LLVMConstInt(type, 1, 0),
                                LLVMConstInt(type, LLVMGetIntTypeWidth(type) - 1, 0), "");
    fail_if(LLVMBuildAnd(builder_, equals(a, lowest), equals(b, LLVMConstAllOnes(type)), ""),
            defect::division_overflow);
  }

  /// AMD's code generator fuses where the source allows it, which by default it does.
  void fuse(value sum) const {
    if (!may_fuse(sum)) return;
    for (unsigned const side : {0U, 1U}) {
      value product = LLVMGetOperand(sum, side);
      if (!LLVMIsAInstruction(product) || LLVMGetInstructionOpcode(product) != LLVMFMul ||
          !may_fuse(product) || LLVMGetNextUse(LLVMGetFirstUse(product)))
        continue;
      std::vector terms{LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                        LLVMGetOperand(sum, 1 - side)};
      if (LLVMGetInstructionOpcode(sum) == LLVMFSub) {
        value& subtracted = terms[side == 0 ? 2 : 0];
        subtracted = LLVMBuildFNeg(builder_, subtracted, "");
      }
      replace(sum, math("llvm.fma", terms));
      return;
    }
  }

  /// What ROCm 6 makes of `frem`. Unlike the library's fmod, it is wrong for large quotients.
  value rough_remainder(value a, value b) const {
    value quotient = math("llvm.trunc", {LLVMBuildFDiv(builder_, a, b, "")});
    return math("llvm.fma", {LLVMBuildFNeg(builder_, quotient, ""), b, a});
  }

  void visit_call(value instruction) const {
    value callee = LLVMGetCalledValue(instruction);
    if (LLVMIsAInlineAsm(callee)) refuse("inline assembly");
    if (!LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee)) return;
    std::vector<value> arguments(LLVMGetNumArgOperands(instruction));
    for (unsigned i = 0; i < arguments.size(); ++i) arguments[i] = LLVMGetOperand(instruction, i);

    std::string_view const name = name_of(callee);
    auto const is = [&](auto... stems) { return (name.starts_with(stems) || ...); };
    if (auto const function = find_intrinsic(name)) {
      for (value& argument : arguments) {
        if (LLVMTypeOf(argument) == LLVMInt1TypeInContext(context_)) argument = widened(argument);
      }
      replace(instruction, call(function, LLVMTypeOf(instruction), arguments));
    } else if (is("llvm.lifetime.", "llvm.invariant.", "llvm.assume")) {
      replace(instruction, LLVMGetPoison(pointer_));
    } else if (is("llvm.trap", "llvm.debugtrap")) {
      fail_if(number(1), defect::trap);
      LLVMInstructionEraseFromParent(instruction);
    } else if (is("llvm.memcpy.", "llvm.memmove.")) {
      value from = bytes_at(arguments[1], arguments[2], 1, touch::load);
      value to = bytes_at(arguments[0], arguments[2], 1, touch::store);
      replace(instruction, LLVMBuildMemMove(builder_, to, 1, from, 1, arguments[2]));
    } else if (is("llvm.memset.")) {
      value to = bytes_at(arguments[0], arguments[2], 1, touch::store);
      replace(instruction, LLVMBuildMemSet(builder_, to, arguments[1], arguments[2], 1));
    } else if (is("llvm.fmuladd.")) {
      replace(instruction, math("llvm.fma", arguments));
    } else if (!is("llvm.") || is("llvm.amdgcn.") || std::ranges::any_of(arguments, is_pointer)) {
      refuse(fmt::format("`{}`", name));
    }
  }

  value function_;
  LLVMModuleRef module_;
  LLVMTargetDataRef host_;
  LLVMTargetDataRef device_ = LLVMGetModuleDataLayout(module_);
  LLVMContextRef context_ = LLVMGetModuleContext(module_);
  LLVMBuilderRef builder_ = LLVMCreateBuilderInContext(context_);
  LLVMTypeRef word_ = LLVMInt64TypeInContext(context_);
  LLVMTypeRef pointer_ = LLVMPointerTypeInContext(context_, 0);
};

}  // namespace

void rewrite_body(LLVMValueRef function, LLVMTargetDataRef host) {
  rewriter editor{function, host};
  for (auto* block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block)) {
    for (value next = LLVMGetFirstInstruction(block); next;) {
      value instruction = next;
      next = LLVMGetNextInstruction(instruction);
      editor.visit(instruction);
    }
  }
}

}  // namespace jitform::hip_stand_in
