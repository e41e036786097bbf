// Leaving and entering Python, safely while it shuts down. From then on Python ends any other
// thread that asks for the GIL, by unwinding its stack: destructors would use Python without the
// GIL, and one that is noexcept would abort the process. Here such a thread stops for good instead.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>
#include <utility>

namespace jitform::python {

[[noreturn]] inline void stop_this_thread() {
  while (true) pause();
}

/// Returns what `work` does, which may drop or take the GIL.
template <class Work>
[[gnu::noinline]] decltype(auto) in_python(Work const& work) {
  struct watch {
    int exceptions = std::uncaught_exceptions();
    bool has_returned = false;
    ~watch() {
      if (!has_returned && std::uncaught_exceptions() == exceptions) stop_this_thread();
    }
  } unwinding;
  decltype(auto) result = work();
  unwinding.has_returned = true;
  return result;
}

template <class Function, class... Arguments>
nanobind::object call_python(Function const& function, Arguments&&... arguments) {
  return in_python([&] { return function(std::forward<Arguments>(arguments)...); });
}

class without_gil {
 public:
  without_gil() = default;
  without_gil(without_gil const&) = delete;
  without_gil& operator=(without_gil const&) = delete;
  ~without_gil() {
    in_python([&] {
      PyEval_RestoreThread(state_);
      return true;
    });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

class with_gil {
 public:
  with_gil() = default;
  with_gil(with_gil const&) = delete;
  with_gil& operator=(with_gil const&) = delete;
  ~with_gil() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = in_python([] {
    // Late in the shutdown, another thread's state is gone, and to make it anew would crash.
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr) stop_this_thread();
    return PyGILState_Ensure();
  });
};

}  // namespace jitform::python
