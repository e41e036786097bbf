#include "backend/library_identity.hpp"

#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

namespace jitform {
namespace {

std::string build_id_in(std::span<unsigned char const> notes) {
  auto const padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  ElfW(Nhdr) note{};
  while (notes.size() >= sizeof note) {
    std::memcpy(&note, notes.data(), sizeof note);
    std::size_t const start = sizeof note + padded(note.n_namesz);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID) {
      return fmt::format("{:02x}", fmt::join(notes.subspan(start, note.n_descsz), ""));
    }
    notes = notes.subspan(std::min(start + padded(note.n_descsz), notes.size()));
  }
  return {};
}

struct search {
  std::uintptr_t address;
  std::string found;
};

int visit(dl_phdr_info* file, std::size_t /*size*/, void* erased) {
  auto& state = *static_cast<search*>(erased);
  std::span const segments{file->dlpi_phdr, file->dlpi_phnum};
  bool const holds_it = std::ranges::any_of(segments, [&](auto const& segment) {
    return segment.p_type == PT_LOAD &&
           state.address - (file->dlpi_addr + segment.p_vaddr) < segment.p_memsz;
  });
  if (!holds_it) return 0;
  for (auto const& segment : segments) {
    if (segment.p_type != PT_NOTE || !state.found.empty()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    auto const* const start =
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
        reinterpret_cast<unsigned char const*>(file->dlpi_addr + segment.p_vaddr);
    state.found = build_id_in({start, segment.p_memsz});
  }
  return 1;
}

}  // namespace

std::string build_id_at(void const* address) {
  search state{.address = reinterpret_cast<std::uintptr_t>(address)};
  dl_iterate_phdr(visit, &state);
  return state.found;
}

}  // namespace jitform
