#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <new>

#include "counting.h"
#include "platform.h"

namespace stillframe::hooks {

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

void CallInForkedChild(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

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
