#include "backend/backend.hpp"

#include "backend/cpu/cpu_backend.hpp"
#include "backend/cpu/disassemble.hpp"

namespace jitform {

std::vector<backend const*> backends_for(std::string_view target) {
  return cpu::backends_for(target);
}

std::string disassemble(std::string_view /*target*/, std::span<std::byte const> code) {
  return cpu::disassemble(code);
}

}  // namespace jitform
