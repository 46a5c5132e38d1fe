// The pending events, in order, with the merging between them. Channel adds the lock and limits.
//
// A drain takes the whole lane and leaves a spare one in its place, so it moves no events. The two
// are always rented together: a queue that has seen its largest frame once is warm, and a drain
// has nothing to allocate. The caller keeps enough slots free for every event that is out with a
// drain, so that putting them back can't fail either.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/detail/lane.h>
#include <stillframe/events/detail/merging.h>
#include <stillframe/events/detail/reports.h>
#include <stillframe/events/detail/slots.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace stillframe::detail {

template <class Slot>
class Backlog {
  using Types = Slots<Slot>;

 public:
  [[nodiscard]] std::size_t size() const noexcept { return lane_.events.size(); }
  [[nodiscard]] std::size_t slots() const noexcept { return lane_.events.capacity(); }
  /// How many events were ever appended. Counting them as they leave spares each post a store.
  [[nodiscard]] std::uint64_t appended() const noexcept { return departed_ + size(); }
  [[nodiscard]] Lane<Slot>& lane() noexcept { return lane_; }

  /// Moves to larger storage. If that throws, nothing has changed.
  void Reserve(std::size_t slots) {
    Lane<Slot> lane(slots);
    Lane<Slot> spare(slots);
    if constexpr (Types::kAnyKeyed) {
      KeyIndex index(slots);
      for (Slot& slot : lane_.events) {
        Types::Visit(slot, [&](const auto& event) { AddTo(index, event); });
      }
      index_ = std::move(index);
    }
    while (size() != 0) lane_.MoveFrontTo(lane);
    lane_.swap(lane);
    (spare_is_lent_ ? larger_spare_ : spare_).swap(spare);
  }

  /// Merges `newer` into a pending event and returns that one's age, or 0. The newest has age 1.
  template <class E>
  STILLFRAME_ALWAYS_INLINE std::size_t TryMerge(const E& newer) {
    if constexpr (MergesByKey<E>) {
      const auto& key = newer.MergeKey();
      return index_.Find(Hash<E>(key), [&](std::size_t age) {
        Slot& slot = lane_.events.FromBack(age - 1);
        if (Types::TypeOf(slot) != Types::template kIndex<E>) return false;
        E& older = Types::template As<E>(slot);
        if (!(std::as_const(older).MergeKey() == key)) return false;
        older.Merge(newer);
        return true;
      });
    } else if constexpr (MergesAdjacent<E>) {
      if (size() == 0) return 0;
      Slot& slot = lane_.events.back();
      if (Types::TypeOf(slot) != Types::template kIndex<E>) return 0;
      return Types::template As<E>(slot).MergeAdjacent(newer) ? 1 : 0;
    } else {
      return 0;
    }
  }

  /// Builds the newest event in a free slot. For a keyed type, `args` is one whole event.
  template <class E, class... Args>
  STILLFRAME_ALWAYS_INLINE void Append(Args&&... args) {
    if constexpr (MergesByKey<E>) {
      const std::uint64_t hash = Hash<E>(std::as_const(args).MergeKey()...);
      Types::template Append<E>(lane_.events, std::forward<Args>(args)...);
      index_.Add(hash);
    } else {
      Types::template Append<E>(lane_.events, std::forward<Args>(args)...);
      if constexpr (Types::kAnyKeyed) index_.AddUnkeyed();
    }
  }

  void DropOldest() noexcept {
    lane_.DropFront(1);
    Forget(1);
  }

  /// Lends out the spare lane, unless another drain has it.
  [[nodiscard]] Lane<Slot>* LendSpare() noexcept {
    return std::exchange(spare_is_lent_, true) ? nullptr : &spare_;
  }
  void ReturnSpare() noexcept {
    spare_is_lent_ = false;
    if (larger_spare_.events.capacity() != 0) [[unlikely]] {
      spare_ = std::move(larger_spare_);
    }
  }

  /// Hands the `count` oldest events to `batch`, which is empty and has slots() slots.
  void Take(Lane<Slot>& batch, std::size_t count, bool contiguous) noexcept {
    if (count == size() && (!contiguous || lane_.events.FrontRun().size() == count)) {
      lane_.MoveAllTo(batch);
    } else {
      for (std::size_t i = 0; i < count; ++i) lane_.MoveFrontTo(batch);
    }
    Forget(count);
  }

  /// Makes the events of `batch` the oldest pending ones. Those that then merge into others end up
  /// in `batch`, to be destroyed outside the lock.
  void PutBack(Lane<Slot>& batch) noexcept {
    const std::size_t kept = batch.events.size();
    departed_ -= kept;
    if (size() == 0 && batch.events.capacity() == slots()) {
      batch.MoveAllTo(lane_);
      if constexpr (!Types::kAnyKeyed) return;
    }
    while (!batch.events.empty()) batch.MoveBackTo(lane_);
    if constexpr (Types::kAnyMerges) MergeAgain(kept, batch);
  }

 private:
  template <class E, class Key>
  static std::uint64_t Hash(const Key& key) {
    return HashKey(Types::template kIndex<E>, key);
  }

  template <class E>
  static void AddTo(KeyIndex& index, const E& event) {
    if constexpr (MergesByKey<E>) {
      index.Add(Hash<E>(event.MergeKey()));
    } else {
      index.AddUnkeyed();
    }
  }

  void Forget(std::size_t count) noexcept {
    departed_ += count;
    if constexpr (Types::kAnyKeyed) index_.Forget(count);
  }

  // Turns the ring once, posting each event anew behind the others. Adjacent events merge only
  // where the kept ones meet the rest: two kept ones may have had a click between them.
  void MergeAgain(std::size_t kept, Lane<Slot>& merged) noexcept {
    index_.ForgetAll();
    bool past_the_seam = false;
    for (std::size_t i = 0, count = size(); i < count; ++i) {
      const bool at_the_seam = i >= kept && !past_the_seam;
      std::size_t age = 0;
      bool indexed = false;
      // This may run while a handler's exception unwinds. A Merge that throws leaves two events.
      RunAndIgnoreExceptions([&] {
        Types::Visit(lane_.events.front(), [&]<class E>(const E& event) {
          if (!merged.events.full() && (MergesByKey<E> || at_the_seam)) age = TryMerge(event);
          if (age == 0 && Types::kAnyKeyed) AddTo(index_, event);
          indexed = true;
        });
      });
      if (age != 0) {
        lane_.AddCause(size() - age, lane_.ChainAt(0));
        lane_.MoveFrontTo(merged);
        ++departed_;
      } else {
        if (!indexed) index_.AddUnkeyed();
        lane_.MoveFrontTo(lane_);
        past_the_seam = i >= kept;
      }
    }
  }

  Lane<Slot> lane_;
  KeyIndex index_;  // of lane_, if any type has a key
  std::uint64_t departed_ = 0;
  bool spare_is_lent_ = false;
  // A drain writes to it without the lock, so it keeps out of the senders' cache lines.
  alignas(64) Lane<Slot> spare_;
  Lane<Slot> larger_spare_;  // takes over from a spare that was lent out when the lane grew
};

}  // namespace stillframe::detail
