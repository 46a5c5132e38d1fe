// Keeps a receiver that polls in a tight loop from slowing down a busy sender.
//
// Each drain pulls the lock and the ring's ends into the receiver's cache, which stalls the sender
// for as long as dozens of posts take. So while events keep arriving from other threads in
// mid-drain, drains start a few microseconds apart, and each takes more. A receiver that drains
// once a frame, or whose handlers take longer than that, never waits.
#pragma once

#include <stillframe/config.h>

#include <atomic>
#include <chrono>

namespace stillframe::detail {

/// Used without the queue's lock. A stale value only changes the timing.
class DrainPacer {
 public:
  void BeforeDrain() noexcept {
    if (sender_is_busy_.load(std::memory_order_relaxed)) [[unlikely]] {
      WaitForTurn();
    }
  }
  void NoteBusySender() noexcept { sender_is_busy_.store(true, std::memory_order_relaxed); }

 private:
  STILLFRAME_API void WaitForTurn() noexcept;

  std::atomic<bool> sender_is_busy_{false};
  std::atomic<std::chrono::steady_clock::rep> last_turn_{0};
};

}  // namespace stillframe::detail
