// FlushProcessWriteBuffers interrupts the cores that are running this process's threads.
#include <windows.h>

#include "process_barrier.h"

namespace stillframe::detail {

bool HasProcessBarrier() noexcept { return true; }

void ProcessBarrier() noexcept { FlushProcessWriteBuffers(); }

}  // namespace stillframe::detail
