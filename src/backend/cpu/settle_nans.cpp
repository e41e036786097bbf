#include "backend/cpu/settle_nans.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace jitform::cpu {
namespace {

// For each of VFIXUPIMM's eight classes of input, four bits say what to give: the first operand for
// the two kinds of NaN, and the input itself for the rest.
constexpr std::uint64_t responses = 0x1111'1100;
constexpr int current_rounding = 4;

}  // namespace

void settle_nans_with_fixup(llvm::Module& module) {
  using namespace llvm::PatternMatch;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& choice : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* const type = llvm::dyn_cast<llvm::FixedVectorType>(choice.getType());
      llvm::Value* value = nullptr;
      llvm::Constant* otherwise = nullptr;
      if (type == nullptr || type->getPrimitiveSizeInBits() != 512 ||
          type->getScalarSizeInBits() < 32 ||
          !match(&choice,
                 m_Select(m_SpecificFCmp(llvm::FCmpInst::FCMP_ORD, m_Value(value), m_AnyZeroFP()),
                          m_Deferred(value), m_Constant(otherwise)))) {
        continue;
      }
      llvm::IRBuilder<> builder{&choice};
      unsigned const lanes = type->getNumElements();
      choice.replaceAllUsesWith(builder.CreateIntrinsic(
          lanes == 8 ? llvm::Intrinsic::x86_avx512_mask_fixupimm_pd_512
                     : llvm::Intrinsic::x86_avx512_mask_fixupimm_ps_512,
          {otherwise, value, llvm::ConstantInt::get(llvm::VectorType::getInteger(type), responses),
           builder.getInt32(0), llvm::ConstantInt::getAllOnesValue(builder.getIntNTy(lanes)),
           builder.getInt32(current_rounding)}));
      choice.eraseFromParent();
    }
  }
}

}  // namespace jitform::cpu
