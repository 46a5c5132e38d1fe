#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stillframe/workers/worker_options.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ctime>

#include "cgroup_quota.h"
#include "platform.h"

namespace stillframe {

std::size_t UsableCores() {
  const std::uint64_t allowed = detail::AllowedCores();
  return static_cast<std::size_t>(std::min(allowed, detail::cgroup::CpuQuota("")));
}

namespace detail {
namespace {

Nanoseconds FromTimespec(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

}  // namespace

Nanoseconds CoarseNow() noexcept {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return FromTimespec(now);
}

Nanoseconds CoarseTick() noexcept {
  timespec tick = {};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return FromTimespec(tick);
}

std::size_t AllowedCores() noexcept {
  // One cpu_set_t holds 1,024 cores, and the kernel refuses a mask shorter than its own.
  std::array<cpu_set_t, 8> mask = {};
  const long allowed = sched_getaffinity(0, sizeof(mask), mask.data()) == 0
                           ? CPU_COUNT_S(sizeof(mask), mask.data())
                           : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<std::size_t>(std::max(allowed, 1L));
}

int CurrentCore() noexcept { return sched_getcpu(); }

bool StartThread(Thread& thread, const char* name) noexcept {
  const auto main = [](void* self) -> void* {
    static_cast<Thread*>(self)->main(static_cast<Thread*>(self)->argument);
    return nullptr;
  };
  pthread_t handle;
  if (pthread_create(&handle, nullptr, main, &thread) != 0) return false;
  pthread_setname_np(handle, name);
  thread.handle = std::bit_cast<std::uintptr_t>(handle);
  return true;
}

void JoinThread(Thread& thread) noexcept {
  pthread_join(std::bit_cast<pthread_t>(thread.handle), nullptr);
}

void SleepOn(std::atomic<std::uint32_t>& word, std::uint32_t expected,
             Nanoseconds timeout) noexcept {
  const std::chrono::seconds seconds = std::chrono::floor<std::chrono::seconds>(timeout);
  const timespec limit = {seconds.count(), (timeout - seconds).count()};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout == kForever ? nullptr : &limit);
}

void WakeSleepers(std::atomic<std::uint32_t>& word, std::size_t count) noexcept {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, static_cast<int>(count));
}

void WatchForks() noexcept {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork([] { fork_safe_lock.lock(); }, [] { fork_safe_lock.unlock(); },
                   [] {
                     fork_depth.fetch_add(1, std::memory_order_relaxed);
                     fork_safe_lock.unlock();
                   });
  });
}

}  // namespace detail
}  // namespace stillframe
