// membarrier(2) interrupts the cores that are running this process's threads.
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "process_barrier.h"

namespace stillframe::detail {
namespace {

bool Membarrier(int command) noexcept { return syscall(SYS_membarrier, command, 0, 0) == 0; }

// At load time, because registering takes milliseconds once a process has a second thread.
std::atomic<bool> available{Membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)};

}  // namespace

bool HasProcessBarrier() noexcept { return available.load(std::memory_order_relaxed); }

void ProcessBarrier() noexcept {
  if (Membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED)) return;
  // A sandbox has forbidden the call since. Locks that have a favourite wait instead, far longer
  // than a core holds a store back, and no lock gets a favourite again.
  available.store(false, std::memory_order_relaxed);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace stillframe::detail
