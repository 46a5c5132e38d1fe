// What the hooks need from the operating system.
#pragma once

#include <cstddef>

// Marks a definition that other modules find by name, and that gives way to the program's own.
// MinGW's weak symbols are not reliable enough for the second part.
#if defined(_WIN32)
#define STILLFRAME_REPLACEABLE __declspec(dllexport)
#else
#define STILLFRAME_REPLACEABLE [[gnu::weak, gnu::visibility("default")]]
#endif

namespace stillframe::hooks {

/// Writes the calling thread's name and number, with a closing NUL.
void LabelThread(char* label, std::size_t capacity);

/// Guards the recorders and witnesses. Its holder takes no other lock and never unwinds.
class RecordingLock {
 public:
  RecordingLock();
  ~RecordingLock();
  RecordingLock(const RecordingLock&) = delete;
  RecordingLock& operator=(const RecordingLock&) = delete;
};

/// Arranges for EndLease() to run when the calling thread ends. False if that is not possible.
bool EndLeaseAtThreadExit();

/// Starts counting, if the first allocation has not done so. Safe to repeat.
void InstallHooks();

/// Makes a test allocation in each way that the platform's hooks should see. Returns how many.
unsigned AllocateForTest();

/// False if another copy of the hooks counts for this process.
bool OwnsProcessCounters();

}  // namespace stillframe::hooks
