#include "threads/large_stack.hpp"

#include "types/fail.hpp"

#include <pthread.h>

#include <exception>
#include <system_error>

namespace jitform {

void on_large_stack(std::function<void()> const& work, std::size_t bytes) {
  struct job {
    std::function<void()> const& work;
    std::exception_ptr thrown;
  } call{work, nullptr};
  auto const start = [](void* erased) -> void* {
    auto& mine = *static_cast<job*>(erased);
    try {
      mine.work();
    } catch (...) {
      mine.thrown = std::current_exception();
    }
    return nullptr;
  };

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_t thread{};
  int status = pthread_attr_setstacksize(&attributes, bytes);
  if (status == 0) status = pthread_create(&thread, &attributes, start, &call);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    fail(error_code::limit, "cannot start a thread with a stack of {} MiB to build the program: {}",
         bytes >> 20, std::generic_category().message(status));
  }
  pthread_join(thread, nullptr);
  if (call.thrown) std::rethrow_exception(call.thrown);
}

}  // namespace jitform
