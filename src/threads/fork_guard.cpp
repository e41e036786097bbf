#include "threads/fork_guard.hpp"

#include <pthread.h>

namespace jitform {
namespace {

// Plain pthread objects: they are never destroyed, and a child can make them anew.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
int guards = 0;
int forks_waiting = 0;
int generation = 0;  // It changes only while the process has one thread.
thread_local int depth = 0;

void before_fork() {
  pthread_mutex_lock(&mutex);
  ++forks_waiting;
  while (guards > 0) pthread_cond_wait(&changed, &mutex);
}

void in_parent() {
  --forks_waiting;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

void in_child() {
  ++generation;
  forks_waiting = 0;
  pthread_cond_init(&changed, nullptr);
  pthread_mutex_unlock(&mutex);
}

[[maybe_unused]] int const registered = pthread_atfork(before_fork, in_parent, in_child);

}  // namespace

int fork_generation() noexcept { return generation; }

fork_guard::fork_guard() {
  if (depth++ > 0) return;
  pthread_mutex_lock(&mutex);
  while (forks_waiting > 0) pthread_cond_wait(&changed, &mutex);
  ++guards;
  pthread_mutex_unlock(&mutex);
}

fork_guard::~fork_guard() {
  if (--depth > 0) return;
  pthread_mutex_lock(&mutex);
  if (--guards == 0) pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
}

}  // namespace jitform
