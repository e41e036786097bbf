#include "compiler/optimizer.hpp"

#include "compiler/clear_flag_registers.hpp"
#include "compiler/protocol/messages.hpp"
#include "compiler/settle_nans.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <mutex>

namespace jitform::compiler {
namespace {

// Without a handler, LLVM prints an error and ends the process.
struct error_collector : llvm::DiagnosticHandler {
  std::string errors;

  bool handleDiagnostics(llvm::DiagnosticInfo const& report) override {
    if (report.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream{errors};
      llvm::DiagnosticPrinterRawOStream printer{stream};
      report.print(printer);
    }
    return true;
  }
};

// A loop over rows indexes its columns, which x86 does for nothing. Strength reduction gains
// nothing there, and takes a seventh of a small kernel's compile.
bool gains_from_strength_reduction(llvm::Module& module) {
  if (!module.getTargetTriple().isX86()) return true;
  return llvm::any_of(module, [](llvm::Function& function) {
    if (function.isDeclaration()) return false;
    llvm::LoopInfo const loops{llvm::DominatorTree{function}};
    return llvm::any_of(loops.getLoopsInPreorder(),
                        [](llvm::Loop const* loop) { return loop->getLoopDepth() > 2; });
  });
}

// Leaves out passes that have no switch, or only one for the whole process, and adds our own.
struct machine_passes : llvm::legacy::PassManager {
  explicit machine_passes(llvm::Module& module) {
    if (!gains_from_strength_reduction(module)) left_out.emplace_back("loop-reduce");
  }

  void add(llvm::Pass* next) override {
    std::unique_ptr<llvm::Pass> pass{next};
    llvm::PassInfo const* const info = llvm::Pass::lookupPassInfo(pass->getPassID());
    bool const is_last_on_bytes =
        info != nullptr && info->getPassArgument() == "x86-fixup-bw-insts";
    if (info == nullptr || !llvm::is_contained(left_out, info->getPassArgument()))
      PassManager::add(pass.release());
    if (is_last_on_bytes) PassManager::add(make_flag_register_clearer());
  }

  // The first shortens AVX-512 encodings. In LLVM 22 it deletes a `vpmov*2m` whose mask is still in
  // use, and one lane of each vector then takes the wrong branch. For the second, see
  // `keep_choices`.
  llvm::SmallVector<llvm::StringRef> left_out{"x86-compress-evex", "x86-cmov-conversion"};
};

// LLVM would make branches of some choices, taking them to be predictable. Ours depend on the data.
void keep_choices(llvm::Module& module) {
  llvm::MDNode* const mark = llvm::MDNode::get(module.getContext(), {});
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::instructions(function)) {
      if (llvm::isa<llvm::SelectInst>(each))
        each.setMetadata(llvm::LLVMContext::MD_unpredictable, mark);
    }
  }
}

// Tells the vectoriser that `jitform_math_sin_f64x1` also comes as `..._f64x2`, `x4` and so on.
void offer_vector_forms(llvm::Module& module, llvm::Function& scalar, int widest_bits) {
  scalar.addFnAttr(llvm::Attribute::Speculatable);
  llvm::Type* const element = scalar.getReturnType();
  llvm::SmallVector<std::string> forms;
  for (int bits = 128; bits <= widest_bits; bits *= 2) {
    unsigned const lanes = bits / element->getScalarSizeInBits();
    llvm::Type* const vector = llvm::FixedVectorType::get(element, lanes);
    llvm::SmallVector<llvm::Type*> const operands(scalar.arg_size(), vector);
    std::string const name = scalar.getName().drop_back().str() + std::to_string(lanes);
    auto* const form = llvm::Function::Create(llvm::FunctionType::get(vector, operands, false),
                                              llvm::Function::ExternalLinkage, name, module);
    form->copyAttributesFrom(&scalar);
    llvm::appendToCompilerUsed(module, {form});
    forms.push_back("_ZGV_LLVM_N" + std::to_string(lanes) + std::string(operands.size(), 'v') +
                    "_" + scalar.getName().str() + "(" + name + ")");
  }
  for (llvm::User* const user : scalar.users()) {
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(user))
      llvm::VFABI::setVectorVariantNames(call, forms);
  }
}

// See JITFORM_OUTLINE in runtime/cpu/target.hpp. LLVM would drop such a move, and the value with
// it.
void refuse_moves_past_structs(llvm::Function& function) {
  llvm::DataLayout const& layout = function.getDataLayout();
  for (llvm::Instruction const& each : llvm::instructions(function)) {
    llvm::Value const* const address = llvm::getLoadStorePointerOperand(&each);
    if (address == nullptr) continue;
    std::int64_t offset = 0;
    auto const* const local = llvm::dyn_cast<llvm::AllocaInst>(
        llvm::GetPointerBaseWithConstantOffset(address, offset, layout));
    if (local == nullptr || !local->getAllocatedType()->isStructTy()) continue;
    if (offset + layout.getTypeStoreSize(llvm::getLoadStoreType(&each)) >
        layout.getTypeAllocSize(local->getAllocatedType())) {
      throw failure{outcome::internal, llvm::demangle(function.getName()) +
                                           " takes or returns a struct that does not fill a word"};
    }
  }
}

void prepare(llvm::Module& module, machine const& target) {
  for (llvm::Function& function : module) {
    if (function.getCallingConv() == llvm::CallingConv::Swift) refuse_moves_past_structs(function);
  }
  llvm::SmallVector<llvm::Function*> math;
  for (llvm::GlobalObject& global : module.global_objects()) {
    if (global.isDeclaration()) {
      if (global.getName().starts_with("jitform_math_"))
        math.push_back(module.getFunction(global.getName()));
    } else if (global.getName().starts_with("jitform_steps_")) {
      global.setVisibility(llvm::GlobalValue::HiddenVisibility);  // Tables that the library links.
    } else if (!global.getName().starts_with("launch_") && !global.getName().starts_with("llvm.")) {
      // Nothing else is called from outside, so what is inlined everywhere can go.
      global.setLinkage(llvm::GlobalValue::InternalLinkage);
      global.setComdat(nullptr);
    }
  }
  for (llvm::Function* const function : math) {
    if (function != nullptr) offer_vector_forms(module, *function, target.vector_bits);
  }
}

// Looking for CRCs, this pass walks every path through a loop's values, which is exponential where
// they are used twice. The fills and copies that it is good for are short loops.
bool is_worth_running(llvm::StringRef pass, llvm::Any unit) {
  constexpr std::size_t longest_idiom = 24;
  auto const* const loop = llvm::any_cast<llvm::Loop const*>(&unit);
  return loop == nullptr || pass != "LoopIdiomRecognizePass" ||
         (*loop)->getHeader()->size() <= longest_idiom;
}

void optimize(llvm::Module& module, llvm::TargetMachine& generator) {
  llvm::PassInstrumentationCallbacks hooks;
  hooks.registerShouldRunOptionalPassCallback(is_worth_running);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder{&generator, llvm::PipelineTuningOptions{}, std::nullopt, &hooks};
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);

  llvm::ModulePassManager passes;
  if (auto wrong = builder.parsePassPipeline(passes, "default<O2>")) {
    throw failure{outcome::internal,
                  "LLVM refuses our passes: " + llvm::toString(std::move(wrong))};
  }
  passes.run(module, modules);
}

std::unique_ptr<llvm::TargetMachine> generator_for(machine const& target) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
  });
  llvm::Triple const triple{target.triple};
  std::string why;
  llvm::Target const* const found = llvm::TargetRegistry::lookupTarget(triple, why);
  if (found == nullptr) throw failure{outcome::unsupported, target.target + ": " + why};
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>{found->createTargetMachine(
      triple, target.cpu, llvm::join(target.features, ","), options, llvm::Reloc::PIC_)};
}

}  // namespace

std::string to_object(machine const& target, llvm::Module& module) {
  auto handler = std::make_unique<error_collector>();
  std::string const& errors = handler->errors;
  module.getContext().setDiagnosticHandler(std::move(handler));

  auto const generator = generator_for(target);
  prepare(module, target);
  optimize(module, *generator);
  keep_choices(module);
  settle_nans_cheaply(module, static_cast<unsigned>(target.vector_bits));
  // The vector forms have been chosen. Those that were not must not become symbols to link.
  if (auto* const used = module.getNamedGlobal("llvm.compiler.used")) used->eraseFromParent();

  llvm::SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream{object};
  machine_passes passes{module};
  if (generator->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw failure{outcome::internal, "LLVM cannot write an object for " + target.target};
  }
  passes.run(module);
  if (!errors.empty()) throw failure{outcome::rejected, "the UDF does not compile: " + errors};
  return {object.begin(), object.end()};
}

}  // namespace jitform::compiler
