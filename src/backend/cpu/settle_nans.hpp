// Gives `rt::settled` its one instruction on AVX-512. LLVM makes it a compare and a blend, which
// slow a kernel of a few float operations by a quarter.
#pragma once

namespace llvm {
class Module;
}

namespace jitform::cpu {

/// Run it after the vectoriser, and only for a target that has AVX-512.
void settle_nans_with_fixup(llvm::Module& module);

}  // namespace jitform::cpu
