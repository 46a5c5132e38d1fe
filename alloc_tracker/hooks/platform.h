// What the hooks need from the operating system.
#pragma once

#include <cstddef>

namespace stillframe::hooks {

/// Writes the calling thread's name and number, with a closing NUL.
void LabelThread(char* label, std::size_t capacity);

/// Has `handler` called in the child of each fork.
void CallInForkedChild(void (*handler)());

/// Arranges for EndLease() to run when the calling thread ends. False if that is not possible.
bool EndLeaseAtThreadExit();

/// Starts counting, if the first allocation has not done so. Safe to repeat.
void InstallHooks();

/// Makes a test allocation in each way that the platform's hooks should see. Returns how many.
unsigned AllocateForTest();

/// False if another copy of the hooks counts for this process.
bool OwnsProcessCounters();

}  // namespace stillframe::hooks
