#include "engine/fiber.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

// Saves the registers that a callee must keep and the stack pointer, then restores another set.
extern "C" void jitform_switch_stack(void** save, void* restore);
asm(R"(
  .pushsection .text
  .type jitform_switch_stack, @function
jitform_switch_stack:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  ret
  .size jitform_switch_stack, . - jitform_switch_stack
  .popsection
)");

namespace jitform::hip_stand_in {

fiber::fiber() {
  void* const pages = mmap(nullptr, guard_bytes + stack_bytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc{};
  mprotect(pages, guard_bytes, PROT_NONE);
  stack_ = static_cast<std::byte*>(pages) + guard_bytes;
}

fiber::~fiber() { munmap(stack_ - guard_bytes, guard_bytes + stack_bytes); }

void fiber::reset(void (*body)()) {
  // Six registers, where to go, and a null return address that also aligns the stack as a call
  // does.
  auto* const frame = reinterpret_cast<std::uintptr_t*>(stack_ + stack_bytes) - 8;
  std::fill_n(frame, 8, 0);
  frame[6] = reinterpret_cast<std::uintptr_t>(body);
  inside_ = frame;
}

void fiber::resume() { jitform_switch_stack(&outside_, inside_); }

void fiber::suspend() { jitform_switch_stack(&inside_, outside_); }

}  // namespace jitform::hip_stand_in
