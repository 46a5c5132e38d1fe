// Where the system has no such barrier, a BiasedLock never gets a favourite.
#include <cstdlib>

#include "process_barrier.h"

namespace stillframe::detail {

bool HasProcessBarrier() noexcept { return false; }

void ProcessBarrier() noexcept { std::abort(); }

}  // namespace stillframe::detail
