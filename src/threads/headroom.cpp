#include "threads/headroom.hpp"

#include "types/fail.hpp"

#include <sys/mman.h>

namespace jitform {

bool has_headroom(std::size_t bytes) noexcept {
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return false;
  munmap(room, bytes);
  return true;
}

void check_headroom(std::size_t bytes, std::string_view work) {
  if (has_headroom(bytes)) return;
  fail(error_code::limit, "out of memory: {} needs {} MiB of address space to be free", work,
       bytes >> 20);
}

}  // namespace jitform
