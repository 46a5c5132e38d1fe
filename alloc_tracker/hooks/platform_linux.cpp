#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <new>

#include "counting.h"
#include "platform.h"

namespace stillframe::hooks {
namespace {

constinit std::mutex g_mutex;

// Taking the lock before a fork could deadlock with other libraries' handlers. The child gets a
// fresh one, and at worst loses the record that another thread was making.
[[gnu::constructor(101)]] void ResetLockInForkedChild() {
  pthread_atfork(nullptr, nullptr, [] { new (&g_mutex) std::mutex; });
}

}  // namespace

RecordingLock::RecordingLock() { g_mutex.lock(); }
RecordingLock::~RecordingLock() { g_mutex.unlock(); }

void LabelThread(char* label, std::size_t capacity) {
  char name[16] = {};
  prctl(PR_GET_NAME, name);
  const pid_t thread = gettid();
  if (thread == getpid()) {
    std::snprintf(label, capacity, "%s (main)", name);
  } else {
    std::snprintf(label, capacity, "%s (%d)", name, thread);
  }
}

// Unlike a thread_local's destructor, a key needs no allocation, and its destructor runs later.
bool EndLeaseAtThreadExit() {
  static pthread_key_t key;
  static const bool created = pthread_key_create(&key, [](void*) { EndLease(); }) == 0;
  return created && pthread_setspecific(key, &t_state) == 0;
}

unsigned AllocateForTest() {
  // Through volatile pointers, so that the compiler can neither drop nor inline the calls.
  void* (*volatile allocate)(std::size_t) = std::malloc;
  void* (*volatile allocate_new)(std::size_t) = ::operator new;
  std::free(allocate(1));
  ::operator delete(allocate_new(1));
  return 2;
}

}  // namespace stillframe::hooks
