// A lock that costs no atomic read-modify-write while one thread has it to itself.
//
// Most queues and buses are safe for any thread but used by one. A thread that takes the lock many
// times in a row becomes its favourite, and from then on enters by raising a flag and checking that
// it is still the favourite. That store and load would need a fence between them. The thread that
// ends the favour supplies it instead, by having the kernel run a barrier on every core of the
// process: afterwards either it sees the flag, or the favourite sees that the favour has ended.
//
// That costs microseconds, so each time the run needed to earn the favour again is four times as
// long. A lock that is really shared thus ends up as a plain BriefLock after a few such calls.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/detail/thread_token.h>
#include <stillframe/pool/brief_lock.h>

#include <atomic>
#include <cstdint>

namespace stillframe::detail {

class BiasedLock {
 public:
  /// How many turns in a row first earn the favour.
  static constexpr std::uint32_t kFirstRun = 1024;

  /// Holds the lock until it is destroyed or moved from.
  class Hold {
   public:
    STILLFRAME_ALWAYS_INLINE explicit Hold(BiasedLock& lock,
                                           ThreadToken self = ThisThread()) noexcept
        : lock_(&lock), as_favourite_(lock.Enter(self)) {}
    STILLFRAME_ALWAYS_INLINE Hold(Hold&& other) noexcept
        : lock_(other.lock_), as_favourite_(other.as_favourite_) {
      other.lock_ = nullptr;
    }
    STILLFRAME_ALWAYS_INLINE ~Hold() { Release(); }

    STILLFRAME_ALWAYS_INLINE void Release() noexcept {
      if (lock_ != nullptr) lock_->Leave(as_favourite_);
      lock_ = nullptr;
    }

   private:
    BiasedLock* lock_;
    bool as_favourite_;
  };

  /// Holds the lock if the caller is its favourite, and never waits.
  class HoldIfFavoured {
   public:
    STILLFRAME_ALWAYS_INLINE HoldIfFavoured(BiasedLock& lock, ThreadToken self) noexcept
        : lock_(lock), held_(lock.EnterAsFavourite(self)) {}
    HoldIfFavoured(const HoldIfFavoured&) = delete;
    STILLFRAME_ALWAYS_INLINE ~HoldIfFavoured() {
      if (held_) lock_.Leave(true);
    }
    explicit operator bool() const noexcept { return held_; }

   private:
    BiasedLock& lock_;
    bool held_;
  };

 private:
  STILLFRAME_ALWAYS_INLINE bool EnterAsFavourite(ThreadToken self) noexcept {
    if (favourite_.load(std::memory_order_relaxed) != self) return false;
    // Acquire: a new thread can inherit the token of a favourite that has ended.
    static_cast<void>(inside_.load(std::memory_order_acquire));
    inside_.store(true, std::memory_order_relaxed);
    // Binds only the compiler. EndFavour() makes it a real fence when that matters.
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (favourite_.load(std::memory_order_relaxed) == self) [[likely]] {
      return true;
    }
    Leave(true);
    return false;
  }

  STILLFRAME_ALWAYS_INLINE bool Enter(ThreadToken self) noexcept {
    if (EnterAsFavourite(self)) return true;
    shared_.lock();
    if (runner_ != self || --turns_left_ == 0) [[unlikely]] {
      EndRun(self);
    }
    return false;
  }

  STILLFRAME_ALWAYS_INLINE void Leave(bool as_favourite) noexcept {
    if (as_favourite) {
      // Release: whoever ends the favour must see what was written inside.
      inside_.store(false, std::memory_order_release);
    } else {
      shared_.unlock();
    }
  }

  STILLFRAME_API void EndRun(ThreadToken self) noexcept;
  void EndFavour() noexcept;

  std::atomic<ThreadToken> favourite_{0};
  std::atomic<bool> inside_{false};
  BriefLock shared_;

  // Guarded by shared_.
  std::uint8_t favours_ended_ = 0;
  std::uint32_t turns_left_ = 0;
  ThreadToken runner_ = 0;  // who took shared_ last
  // Only one thread is ever the favourite. A second would share inside_ with the first, which may
  // have been preempted just before raising it.
  ThreadToken candidate_ = 0;
};

}  // namespace stillframe::detail
