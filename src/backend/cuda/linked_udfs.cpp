#include "backend/cuda/linked_udfs.hpp"

#include "backend/cuda/ptx_text.hpp"
#include "backend/gpu/vendor.hpp"
#include "backend/process/pool.hpp"
#include "types/fail.hpp"

#include <set>
#include <string>
#include <utility>

namespace jitform::cuda {
namespace {

constexpr std::string_view folder = "linked/";

compiler::reply link(compiler::request wanted, limits const& bounds) {
  wanted.tool = compiler::toolchain::nvrtc;
  wanted.libraries = gpu::compiler_libraries(gpu::cuda_vendor());
  compiler::reply reply = ask_linker(std::move(wanted), bounds);
  if (reply.result == compiler::outcome::no_library) {
    fail(error_code::device,
         "a UDF in PTX or LTO-IR needs NVRTC, and nvJitLink of the same CUDA release beside it or "
         "on the library path ({})",
         reply.text);
  }
  return reply;
}

// Only the linker can read LTO-IR. A kernel that takes the function's address keeps it in the PTX.
compiler::reply link_alone(compiler::source_file const& code, std::string_view symbol,
                           std::vector<std::string> const& options, limits const& bounds) {
  return link({.wanted = compiler::job::disassemble,
               .input = fmt::format("extern \"C\" void {0}();\n"
                                    "__global__ void keep(void (**place)()) {{ *place = {0}; }}\n",
                                    symbol),
               .headers = {code},
               .options = options},
              bounds);
}

std::string signature_header(ptx_function const& function, std::string_view symbol) {
  auto const constant = [](std::string_view name, ptx_parameter const& value) {
    return fmt::format("constexpr linked::parameter {}{{{}, {}}};\n", name, value.bytes,
                       value.is_struct);
  };
  std::string text = fmt::format("#define JITFORM_SYMBOL {}\n#define JITFORM_PARAMETERS {}\n",
                                 symbol, function.parameters.size());
  for (std::size_t i = 0; i < function.parameters.size(); ++i)
    text += constant(fmt::format("parameter_{}", i), function.parameters[i]);
  return text + constant("returned", function.result);
}

}  // namespace

bool is_linked_udf(std::string_view header) noexcept { return header.starts_with(folder); }

compiler::reply compile_and_link(compiler::request wanted, header_map const& headers,
                                 limits const& bounds) {
  std::set<std::string> symbols;
  for (auto const& [name, code] : headers) {
    if (!is_linked_udf(name)) continue;
    std::size_t const slash = name.rfind('/');
    std::string const entry = name.substr(slash + 1, name.rfind('.') - slash - 1);
    std::string symbol = entry.empty() ? "transform" : entry;
    ptx_function function;
    if (name.ends_with(".ptx")) {
      symbol = "jitform_udf_" + name.substr(folder.size(), slash - folder.size());
      function = find_function(code, entry);
      wanted.headers.push_back({name, linkable(code, function, symbol)});
    } else {
      if (!symbols.insert(symbol).second)
        fail(error_code::compile, "two UDFs in LTO-IR are both named `{}`. Rename one", symbol);
      wanted.headers.push_back({name, code});
      compiler::reply alone = link_alone(wanted.headers.back(), symbol, wanted.options, bounds);
      if (alone.result != compiler::outcome::done) return alone;
      function = find_function(alone.text, symbol);
    }
    wanted.headers.push_back({name.substr(0, slash) + ".hpp", signature_header(function, symbol)});
  }
  return link(std::move(wanted), bounds);
}

}  // namespace jitform::cuda
