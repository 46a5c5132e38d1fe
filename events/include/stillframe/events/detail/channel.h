// What a queue and a bus have in common: a Backlog behind a lock, with limits and sleepers.
//
// Everything that makes a post unusual (a full or closed queue, a sleeper to wake, a handler whose
// chain must be followed) is folded into one limit on the size, so the usual post is a comparison
// and a copy. There are twice as many slots as the capacity, because events that a drain has taken
// don't count against it but may come back.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/detail/backlog.h>
#include <stillframe/events/detail/biased_lock.h>
#include <stillframe/events/detail/drain_pacer.h>
#include <stillframe/events/detail/reports.h>
#include <stillframe/events/detail/wait_list.h>
#include <stillframe/events/options.h>

#include <algorithm>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

namespace stillframe::detail {

template <class Slot>
class Batch;

template <class Slot>
class Channel {
  using Types = Slots<Slot>;
  using ChainType = typename Lane<Slot>::ChainType;
  using Hold = BiasedLock::Hold;

 public:
  explicit Channel(EventOptions options)
      : capacity_(SettleCapacity(options)), options_(std::move(options)) {
    Types::Check();
    backlog_.Reserve(SlotsFor(capacity_));
    Refresh();
  }

  /// Posts an E built from `args`.
  template <class E, class... Args>
  STILLFRAME_ALWAYS_INLINE PostResult Emplace(Args&&... args) {
    if constexpr (Merges<E>) {
      return Post<E>(Construct<E>(std::forward<Args>(args)...));
    } else {
      return Post<E>(std::forward<Args>(args)...);
    }
  }

  /// The same, where `args` is one whole event if E merges.
  template <class E, class... Args>
  STILLFRAME_ALWAYS_INLINE PostResult Post(Args&&... args) {
    if (const BiasedLock::HoldIfFavoured hold(lock_, ThisThread());
        hold && backlog_.size() < undisturbed_below_) [[likely]] {
      return MergeOrAppend<E>(std::forward<Args>(args)...);
    }
    if constexpr (std::is_trivially_copyable_v<E> && sizeof(E) <= 2 * sizeof(void*) &&
                  sizeof...(Args) == 1 && (std::is_same_v<std::remove_cvref_t<Args>, E> && ...)) {
      // By value, so that the caller's event never has to leave its registers.
      return PostLocked<E, E>(std::forward<Args>(args)...);
    } else {
      return PostLocked<E, Args&&...>(std::forward<Args>(args)...);
    }
  }

  /// Returns how many of `events` were accepted before the first refusal. Not for envelopes.
  std::size_t PostAll(std::span<const Slot> events) {
    std::size_t done = 0;
    while (done < events.size()) {
      Hold hold(lock_);
      if (IsUsual(ThisThread())) {
        const std::span<const Slot> run =
            events.subspan(done, std::min(events.size() - done, usual_below_ - backlog_.size()));
        if constexpr (std::is_trivially_copyable_v<Slot> && !Merges<Slot>) {
          backlog_.lane().events.Append(run);
        } else {
          for (const Slot& event : run) MergeOrAppend<Slot>(event);
        }
        done += run.size();
      } else {
        const PostResult result = PostSlow<Slot>(std::move(hold), events[done]);
        if (result == PostResult::kFull || result == PostResult::kClosed) break;
        ++done;
      }
    }
    return done;
  }

  /// Takes the oldest event. Given a deadline, sleeps until then if there is none.
  std::optional<Slot> Pop(std::optional<Deadline> deadline) {
    std::optional<Slot> event;
    for (bool may_sleep = deadline.has_value();;) {
      Hold hold(lock_);
      if (backlog_.size() != 0) {
        const std::size_t chain = backlog_.lane().ChainAt(0).length;
        TakeOldest(event);
        hold.Release();
        if (options_.trace) Trace(*event, chain);
        break;
      }
      if (closed_ || !may_sleep) break;
      usual_below_ = undisturbed_below_ = 0;
      may_sleep = sleepers_.Sleep(lock_, std::move(hold), *deadline);
    }
    return event;
  }

  void Close() noexcept {
    Alarm alarm;
    const Hold hold(lock_);
    closed_ = true;
    sleepers_.WakeAll(alarm);
    Refresh();
  }

  [[nodiscard]] bool IsClosed() const noexcept {
    const Hold hold(lock_);
    return closed_;
  }
  [[nodiscard]] std::size_t size() const noexcept {
    const Hold hold(lock_);
    return backlog_.size();
  }
  [[nodiscard]] std::size_t capacity() const noexcept {
    const Hold hold(lock_);
    return capacity_;
  }
  [[nodiscard]] EventStats Stats() const noexcept {
    const Hold hold(lock_);
    return {.posted = backlog_.appended() + merged_on_post_,
            .merged = merged_on_post_ + merged_on_return_,
            .rejected = rejected_,
            .dropped = dropped_,
            .unheard = unheard_,
            .high_water = std::max(high_water_, backlog_.size())};
  }

 private:
  friend class Batch<Slot>;

  // A limit that was left at its default gives way to the one that was set.
  static std::size_t SettleCapacity(EventOptions& options) noexcept {
    if (options.overflow != Overflow::kGrow) return options.capacity;
    if (options.max_capacity == kDefaultMaxCapacity) {
      options.max_capacity = std::max(options.max_capacity, options.capacity);
    }
    return std::min(options.capacity, options.max_capacity);
  }

  static std::size_t Twice(std::size_t n) noexcept {
    return std::clamp(n, std::size_t{1}, SIZE_MAX / 2) * 2;
  }
  // One more than twice, for the new event that exists before the oldest is dropped.
  static std::size_t SlotsFor(std::size_t capacity) noexcept { return Twice(capacity) + 1; }

  [[nodiscard]] bool IsUsual(ThreadToken self) const noexcept {
    return backlog_.size() < usual_below_ && receiver_thread_ != self;
  }

  template <class E, class... Params>
  STILLFRAME_NOINLINE PostResult PostLocked(Params... args) {
    const ThreadToken self = ThisThread();
    Hold hold(lock_, self);
    if (IsUsual(self)) [[likely]] {
      backlog_.lane().PrefetchFreeSlots();
      return MergeOrAppend<E>(std::forward<Params>(args)...);
    }
    return PostSlow<E>(std::move(hold), std::forward<Params>(args)...);
  }

  template <class E, class... Args>
  STILLFRAME_ALWAYS_INLINE PostResult MergeOrAppend(Args&&... args) {
    if constexpr (Merges<E>) {
      if (backlog_.TryMerge(args...) != 0) {
        ++merged_on_post_;
        return PostResult::kMerged;
      }
    }
    backlog_.template Append<E>(std::forward<Args>(args)...);
    return PostResult::kQueued;
  }

  template <class E, class... Args>
  STILLFRAME_NOINLINE PostResult PostSlow(Hold callers_hold, Args&&... args) {
    // In this order, so that the event is destroyed and the sleeper woken outside the lock.
    std::optional<Slot> dropped;
    Alarm alarm;
    Hold hold(std::move(callers_hold));
    if (closed_) {
      ++rejected_;
      return PostResult::kClosed;
    }
    std::size_t age = 0;
    if constexpr (Merges<E>) age = backlog_.TryMerge(args...);
    if (age != 0) {
      ++merged_on_post_;
    } else {
      if (!MakeRoom()) {
        ++rejected_;
        if (options_.overflow == Overflow::kGrow) ReportOverflow(std::move(hold));
        return PostResult::kFull;
      }
      backlog_.template Append<E>(std::forward<Args>(args)...);
      FinishAppend(dropped, alarm);
    }
    if (batches_ != nullptr) FollowChain(hold, std::max(age, std::size_t{1}));
    return age != 0 ? PostResult::kMerged : PostResult::kQueued;
  }

  // Makes sure of a free slot, or returns false. If that throws, nothing has changed.
  STILLFRAME_ALWAYS_INLINE bool MakeRoom() {
    if (backlog_.size() >= capacity_) {
      if (options_.overflow == Overflow::kGrow) return GrowCapacity();
      if (options_.overflow == Overflow::kReject || capacity_ == 0) return false;
    }
    return backlog_.size() + taken_ < backlog_.slots() || GrowSlots(capacity_);
  }

  STILLFRAME_NOINLINE bool GrowCapacity() {
    if (backlog_.size() >= options_.max_capacity) return false;
    std::size_t capacity = capacity_;
    while (capacity <= backlog_.size()) capacity = Twice(capacity);
    return GrowSlots(std::min(capacity, options_.max_capacity));
  }

  STILLFRAME_NOINLINE bool GrowSlots(std::size_t capacity) {
    const std::size_t used = backlog_.size() + taken_;
    if (SlotsFor(capacity) > backlog_.slots()) {
      backlog_.Reserve(SlotsFor(capacity));
    } else if (used >= backlog_.slots()) {
      // Handlers that keep every event while more arrive would otherwise fill memory.
      if (used > Twice(std::max(capacity, options_.max_capacity))) return false;
      backlog_.Reserve(Twice(backlog_.slots()));
    }
    capacity_ = capacity;
    Refresh();
    return true;
  }

  // The oldest event goes only now, so that a constructor that throws costs no event.
  STILLFRAME_ALWAYS_INLINE void FinishAppend(std::optional<Slot>& dropped, Alarm& alarm) noexcept {
    if (backlog_.size() > capacity_) {
      high_water_ = std::max(high_water_, backlog_.size() - 1);
      dropped.emplace(std::move(backlog_.lane().events.front()));
      backlog_.DropOldest();
      ++dropped_;
    }
    if (!sleepers_.empty()) sleepers_.WakeOne(alarm);
    if (usual_below_ == 0) Refresh();
  }

  STILLFRAME_NOINLINE void ReportOverflow(Hold hold) noexcept {
    if (std::exchange(reported_overflow_, true)) return;
    const std::size_t limit = options_.max_capacity;
    hold.Release();
    PrintOverflow(Types::kNames, limit);
  }

  void TakeOldest(std::optional<Slot>& event) noexcept {
    high_water_ = std::max(high_water_, backlog_.size());
    event.emplace(std::move(backlog_.lane().events.front()));
    backlog_.DropOldest();
  }

  // If this thread is in a handler, records its event as the cause of the one with this age.
  STILLFRAME_ALWAYS_INLINE void FollowChain(Hold& hold, std::size_t age) {
    const Batch<Slot>* batch = BatchOf(ThisThread());
    if (batch == nullptr) return;
    const ChainType chain = batch->chain_in_hand_.Through(batch->type_in_hand_);
    backlog_.lane().AddCause(backlog_.size() - age, chain);
    // The branches of one loop share a type, and get one report between them.
    if (chain.length > options_.max_chain && (chain.types & looping_types_).none()) {
      ReportLoop(std::move(hold), chain);
    }
  }

  STILLFRAME_NOINLINE void ReportLoop(Hold hold, ChainType chain) {
    looping_types_ |= chain.types;
    hold.Release();
    chain.ReportAsLoop(Types::kNames, options_);
  }

  [[nodiscard]] const Batch<Slot>* BatchOf(ThreadToken thread) const noexcept {
    const Batch<Slot>* batch = batches_;
    while (batch != nullptr && batch->thread_ != thread) batch = batch->next_;
    return batch;
  }

  void Trace(Slot& slot, std::size_t chain) const {
    options_.trace({Types::kNames[Types::TypeOf(slot)], Types::Payload(slot), chain});
  }

  void Refresh() noexcept {
    const bool several_receivers = batches_ != nullptr && batches_->next_ != nullptr;
    receiver_thread_ = batches_ != nullptr ? batches_->thread_ : 0;
    usual_below_ = closed_ || several_receivers || !sleepers_.empty()
                       ? 0
                       : std::min(capacity_, backlog_.slots() - taken_);
    undisturbed_below_ = batches_ == nullptr ? usual_below_ : 0;
  }

  // Starts a cache line, which it shares with what the usual post touches. Guards all but pacer_
  // and options_.
  alignas(64) mutable BiasedLock lock_;
  std::size_t usual_below_ = 0;        // the size from which a post takes the slow path
  ThreadToken receiver_thread_ = 0;    // a thread that is in a drain, whose posts also do
  std::size_t undisturbed_below_ = 0;  // usual_below_, or 0 during any drain: one test for both
  std::uint64_t merged_on_post_ = 0;
  Backlog<Slot> backlog_;

  std::size_t capacity_;
  std::size_t taken_ = 0;       // events out with drains; never more than the backlog's free slots
  std::size_t high_water_ = 0;  // brought up to date just before the backlog shrinks
  Batch<Slot>* batches_ = nullptr;  // the drains in progress
  WaitList sleepers_;
  DrainPacer pacer_;
  std::bitset<Types::kCount> looping_types_;  // reported, until no chain is left
  bool closed_ = false;
  bool reported_overflow_ = false;
  std::uint64_t merged_on_return_ = 0;
  std::uint64_t rejected_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t unheard_ = 0;
  const EventOptions options_;
};

}  // namespace stillframe::detail
