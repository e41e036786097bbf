#include "compiler/clear_flag_registers.hpp"

#include <llvm/CodeGen/LiveRegUnits.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Support/ErrorHandling.h>

namespace jitform::compiler {
namespace {

// LLVM installs no header with a target's numbers.
unsigned opcode_named(llvm::StringRef name, llvm::TargetInstrInfo const& instructions) {
  for (unsigned opcode = 0; opcode < instructions.getNumOpcodes(); ++opcode) {
    if (instructions.getName(opcode) == name) return opcode;
  }
  llvm::reportFatalInternalError("LLVM has no instruction called " + name);
}

llvm::MCRegister word_around(llvm::MCRegister byte, llvm::TargetRegisterInfo const& registers) {
  for (llvm::MCRegister const wider : registers.superregs(byte)) {
    if (registers.getRegSizeInBits(*registers.getMinimalPhysRegClass(wider)) == 32) return wider;
  }
  return {};
}

// Then the wait is for the same row.
bool is_written_just_before(llvm::MachineInstr const& user, llvm::MCRegister word,
                            llvm::TargetRegisterInfo const& registers) {
  llvm::MachineInstr const* earlier = user.getPrevNode();
  for (int left = 32; earlier != nullptr && left > 0; earlier = earlier->getPrevNode(), --left) {
    if (earlier->modifiesRegister(word, &registers)) return true;
  }
  return false;
}

struct flag_register_clearer : llvm::MachineFunctionPass {
  static inline char id = 0;

  flag_register_clearer() : MachineFunctionPass{id} {}

 protected:
  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    llvm::TargetInstrInfo const& instructions = *function.getSubtarget().getInstrInfo();
    llvm::TargetRegisterInfo const& registers = *function.getSubtarget().getRegisterInfo();
    static unsigned const set_flag = opcode_named("SETCCr", instructions);
    static unsigned const move_constant =
        opcode_named("MOV32ri", instructions);  // Unlike XOR, it keeps the flags.
    bool has_changed = false;
    for (llvm::MachineBasicBlock& block : function) {
      llvm::LiveRegUnits live{registers};
      live.addLiveOuts(block);
      for (llvm::MachineInstr& each : llvm::make_early_inc_range(llvm::reverse(block))) {
        live.stepBackward(each);
        if (each.getOpcode() != set_flag) continue;
        llvm::MCRegister const word = word_around(each.getOperand(0).getReg(), registers);
        if (!word || !live.available(word) || is_written_just_before(each, word, registers))
          continue;
        llvm::BuildMI(block, each, each.getDebugLoc(), instructions.get(move_constant), word)
            .addImm(0);
        has_changed = true;
      }
    }
    return has_changed;
  }
};

}  // namespace

llvm::Pass* make_flag_register_clearer() { return new flag_register_clearer; }

}  // namespace jitform::compiler
