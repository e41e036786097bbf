#include "interruption.hpp"

#include <jitform/error.hpp>

#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstddef>

namespace jitform::cli {
namespace {

std::atomic<int> received{0};
sem_t wakeups;

void note_signal(int number) {
  int const saved = errno;
  received = number;
  ::sem_post(&wakeups);
  errno = saved;
}

}  // namespace

interruption::interruption() {
  ::sem_init(&wakeups, 0, 0);
  struct sigaction action{};
  action.sa_handler = [](int) {};
  ::sigaction(nudge, &action, &earlier_nudge_);
  watcher_ = std::thread{[this, owner = ::pthread_self()] {
    while (::sem_wait(&wakeups) != 0) continue;
    if (received != 0) source_.request_stop();
    // The signal may have come just before the owner blocked, or have gone to another thread.
    while (!is_over_) {
      ::pthread_kill(owner, nudge);
      std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }
  }};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (std::size_t i = 0; i < signals.size(); ++i) {
    ::sigaction(signals[i], nullptr, &earlier_[i]);
    // As under nohup, an ignored signal stays ignored.
    if (earlier_[i].sa_handler != SIG_IGN) ::sigaction(signals[i], &action, nullptr);
  }
}

interruption::~interruption() {
  for (std::size_t i = 0; i < signals.size(); ++i) ::sigaction(signals[i], &earlier_[i], nullptr);
  is_over_ = true;
  ::sem_post(&wakeups);
  watcher_.join();
  ::sigaction(nudge, &earlier_nudge_, nullptr);
  if (int const number = received.exchange(0); number != 0) static_cast<void>(std::raise(number));
}

void interruption::check() {
  if (received != 0) throw error{error_code::cancelled, "interrupted"};
}

}  // namespace jitform::cli
