// Windows has no way to interpose malloc, so the hooks replace only new and delete.
#include <malloc.h>
#include <windows.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "counting.h"
#include "operators.h"
#include "platform.h"

namespace stillframe::hooks {
namespace {

STILLFRAME_ALWAYS_INLINE void* AllocateForNew(std::size_t bytes, std::size_t alignment,
                                              const void* caller) {
  const std::size_t size = bytes != 0 ? bytes : 1;
  void* block = alignment == 0 ? std::malloc(size) : _aligned_malloc(size, alignment);
  if (block != nullptr) CountAllocation(bytes, caller);
  return block;
}

STILLFRAME_ALWAYS_INLINE void FreeForDelete(void* block, bool aligned) {
  if (block == nullptr) return;
  CountFree();
  aligned ? _aligned_free(block) : std::free(block);
}

// MinGW's std::mutex is not ready before its constructor has run.
constinit SRWLOCK g_lock = SRWLOCK_INIT;

}  // namespace

RecordingLock::RecordingLock() { AcquireSRWLockExclusive(&g_lock); }
RecordingLock::~RecordingLock() { ReleaseSRWLockExclusive(&g_lock); }

void LabelThread(char* label, std::size_t capacity) {
  std::snprintf(label, capacity, "thread %lu", GetCurrentThreadId());
}

// MinGW frees a thread's thread_locals before any callback that could end its lease. So all threads
// count in the shared counters.
bool EndLeaseAtThreadExit() { return false; }

void InstallHooks() {}

unsigned AllocateForTest() {
  void* (*volatile allocate_new)(std::size_t) = ::operator new;
  ::operator delete(allocate_new(1));
  // This allocates inside the C++ runtime, which keeps its own new if it is a DLL.
  const std::runtime_error inside_the_runtime("test");
  return 2;
}

}  // namespace stillframe::hooks
