// x86's `setcc` writes one byte of a register, and so waits for whatever last wrote the rest. Where
// that is the end of the row before, rows no longer overlap, and a loop takes three times as long.
#pragma once

namespace llvm {
class Pass;
}

namespace jitform::compiler {

/// A pass on x86 machine code whose registers are allocated. It clears such a register first.
llvm::Pass* make_flag_register_clearer();

}  // namespace jitform::compiler
