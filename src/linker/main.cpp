// jitform-linker: the process in which CUDA kernels are compiled to LTO-IR, and linked by nvJitLink
// with UDFs that are PTX or LTO-IR. It speaks jitform-compiler's protocol. The UDFs are the headers
// of a request that are named *.ptx or *.ltoir under linked/, and `disassemble` asks for the linked
// PTX.
#include "compiler/gpu_compiler_calls.hpp"
#include "compiler/protocol/messages.hpp"
#include "compiler/serve.hpp"
#include "linker_calls.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JITFORM_MEMBER(name, symbol, parameters) int(*name) parameters = nullptr;
#define JITFORM_BIND(name, symbol, parameters) bind(library, name, #symbol);
#define JITFORM_TWIN_MEMBER(name, nvrtc, hiprtc, parameters) JITFORM_MEMBER(name, nvrtc, parameters)
#define JITFORM_BIND_TWIN(name, nvrtc, hiprtc, parameters) JITFORM_BIND(name, nvrtc, parameters)

namespace jitform::linker {
namespace {

using namespace compiler;

void* open_first(std::vector<std::string> const& candidates) {
  std::string reason;
  for (std::string const& candidate : candidates) {
    if (void* const library = dlopen(candidate.c_str(), RTLD_NOW)) return library;
    reason = dlerror();
  }
  throw failure{outcome::no_library, reason};
}

template <class Function>
void bind(void* library, Function*& function, char const* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr)
    throw failure{outcome::no_library, std::string{"the library is too old: it has no "} + name};
}

std::string text_of(void* handle, int (*size_of)(void*, std::size_t*), auto* get) {
  std::size_t size = 0;
  size_of(handle, &size);
  std::string text(size, '\0');
  if (size > 0 && get(handle, text.data()) != 0)
    throw failure{outcome::rejected, "the linker does not give up its result"};
  return text;
}

bool is_object(source_file const& file) {
  return file.name.starts_with("linked/") && !file.name.ends_with(".hpp");
}

struct nvrtc {
  JITFORM_GPU_COMPILER_CALLS(JITFORM_TWIN_MEMBER)
  JITFORM_LTO_CALLS(JITFORM_MEMBER)
  std::pair<int, int> release;
  std::filesystem::path folder;

  explicit nvrtc(void* library) {
    JITFORM_GPU_COMPILER_CALLS(JITFORM_BIND_TWIN)
    JITFORM_LTO_CALLS(JITFORM_BIND)
    version(&release.first, &release.second);
    if (Dl_info file{}; dladdr(reinterpret_cast<void*>(version), &file) != 0)
      folder = std::filesystem::path{file.dli_fname}.parent_path();
    // It opens its other half by bare name, which fails outside the loader's search path.
    std::string const number = std::to_string(release.first) + "." + std::to_string(release.second);
    dlopen((folder / ("libnvrtc-builtins.so." + number)).c_str(), RTLD_NOW);
  }

  /// A cache of their own is of no use beside ours, and they would start the driver for it.
  bool has_cache() const { return release >= std::pair{12, 9}; }

  /// NVIDIA's Python packages for CUDA 12 have a folder each.
  std::vector<std::string> linker_libraries() const {
    std::string const name = "libnvJitLink.so." + std::to_string(release.first);
    return {folder / name, folder / "../../nvjitlink/lib" / name, name};
  }

  std::string ir_for(request const& given) const {
    std::vector<char const*> names;
    std::vector<char const*> texts;
    for (auto const* const files : {&given.runtime, &given.headers}) {
      for (source_file const& file : *files) {
        if (is_object(file)) continue;
        names.push_back(file.name.c_str());
        texts.push_back(file.text.c_str());
      }
    }
    std::vector<char const*> options{"-dlto"};
    for (std::string const& option : given.options) options.push_back(option.c_str());
    if (has_cache()) options.insert(options.end(), {"--minimal", "--no-cache"});

    void* program = nullptr;
    if (create(&program, given.input.c_str(), "kernel.cu", static_cast<int>(names.size()),
               texts.data(), names.data()) != 0) {
      throw failure{outcome::rejected, "NVRTC refuses the source"};
    }
    std::unique_ptr<void*, int (*)(void**)> const held{&program, destroy};
    if (compile(program, static_cast<int>(options.size()), options.data()) != 0)
      throw failure{outcome::rejected, text_of(program, log_size, get_log)};
    return text_of(program, ir_size, get_ir);
  }
};

struct nvjitlink {
  JITFORM_LINKER_CALLS(JITFORM_MEMBER)

  explicit nvjitlink(void* library){JITFORM_LINKER_CALLS(JITFORM_BIND)}

  std::string link(request const& given, std::string const& kernels, bool has_cache) const {
    bool const wants_ptx = given.wanted == job::disassemble;
    // The first of NVRTC's options names the architecture.
    std::vector<char const*> options{given.options.at(0).c_str(), "-lto", "-fma=0",
                                     wants_ptx ? "-ptx" : "-lineinfo"};
    if (has_cache) options.push_back("-no-cache");

    void* handle = nullptr;
    int status = create(&handle, static_cast<unsigned>(options.size()), options.data());
    if (handle == nullptr) throw failure{outcome::rejected, "nvJitLink does not start"};
    std::unique_ptr<void*, int (*)(void**)> const held{&handle, destroy};
    if (status == 0) status = add(handle, input_ltoir, kernels.data(), kernels.size(), "kernels");
    for (source_file const& file : given.headers) {
      if (status != 0 || !is_object(file)) continue;
      bool const is_ptx = file.name.ends_with(".ptx");
      status = add(handle, is_ptx ? input_ptx : input_any, file.text.c_str(),
                   file.text.size() + (is_ptx ? 1 : 0), is_ptx ? "udf.ptx" : "udf.ltoir");
    }
    if (status == 0) status = complete(handle);
    if (status != 0) {
      std::string log = text_of(handle, log_size, get_log);
      std::erase(log, '\0');
      throw failure{outcome::rejected, log + "\nnvJitLink's status is " + std::to_string(status)};
    }
    return wants_ptx ? text_of(handle, ptx_size, get_ptx) : text_of(handle, cubin_size, get_cubin);
  }
};

std::string handle(request const& given) {
  static nvrtc const compiler{open_first(given.libraries)};
  static nvjitlink const linker{open_first(compiler.linker_libraries())};
  return linker.link(given, compiler.ir_for(given), compiler.has_cache());
}

}  // namespace
}  // namespace jitform::linker

int main(int count, char** words) {
  if (count == 3 && std::string_view{words[1]} == "--serve")
    jitform::compiler::serve(words[2], jitform::linker::handle);
  std::cerr << "jitform starts this program by itself\n";
  return 2;
}
