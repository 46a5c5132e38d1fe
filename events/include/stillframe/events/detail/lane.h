// A ring of events, and beside it the chain of handlers that led to each.
//
// The chains have a ring of their own, so that a queue's events are a plain array for DrainBatch.
// It reaches only as far as the last event that a handler posted: for all other events it is
// neither written nor read.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/detail/chain.h>
#include <stillframe/events/detail/prefetch.h>
#include <stillframe/events/detail/slots.h>
#include <stillframe/events/ring_buffer.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace stillframe::detail {

template <class Slot>
struct Lane {
  using ChainType = Chain<Slots<Slot>::kCount>;

  Lane() = default;
  explicit Lane(std::size_t slots) : events(slots), chains(slots) {}

  [[nodiscard]] ChainType ChainAt(std::size_t index) const noexcept {
    return index < chains.size() ? chains[index] : ChainType{};
  }

  /// An event with several causes, which is a merged one, goes by the longest.
  STILLFRAME_ALWAYS_INLINE void AddCause(std::size_t index, ChainType chain) noexcept {
    if (chain.length == 0) return;
    while (chains.size() < index) chains.EmplaceBack();
    if (chains.size() == index) {
      chains.EmplaceBack(chain);
    } else if (chain.length > chains[index].length) {
      chains[index] = chain;
    }
  }

  void DropFront(std::size_t count) noexcept {
    events.DropFront(count);
    DropChains(count);
  }

  /// The same, for events that the caller has destroyed.
  void ForgetFront(std::size_t count) noexcept {
    events.ForgetFront(count);
    DropChains(count);
  }

  /// Makes the oldest event the newest of `to`, which may be this lane, even when it is full.
  void MoveFrontTo(Lane& to) noexcept {
    const ChainType chain = ChainAt(0);
    Slot event(std::move(events.front()));
    DropFront(1);
    to.events.EmplaceBack(std::move(event));
    to.AddCause(to.events.size() - 1, chain);
  }

  /// Makes the newest event the oldest of `to`, which may be this lane, even when it is full.
  void MoveBackTo(Lane& to) noexcept {
    const ChainType chain = ChainAt(events.size() - 1);
    if (chains.size() == events.size()) chains.DropBack();
    Slot event(std::move(events.back()));
    events.DropBack();
    to.events.EmplaceFront(std::move(event));
    if (chain.length != 0 || !to.chains.empty()) to.chains.EmplaceFront(chain);
  }

  /// The receiver's core has the free slots in its cache, and the lock can't be taken again until
  /// the last event's store has claimed its line.
  void PrefetchFreeSlots() const noexcept {
    constexpr std::size_t kAheadBytes = 512;
    PrefetchForWrite(reinterpret_cast<std::uintptr_t>(events.slots_ + events.tail_) + kAheadBytes);
  }

  /// Hands every event to `to`, which is empty and as large as this lane.
  void MoveAllTo(Lane& to) noexcept {
    events.swap(to.events);
    if (!chains.empty()) chains.swap(to.chains);
  }

  void swap(Lane& other) noexcept {
    events.swap(other.events);
    chains.swap(other.chains);
  }

  RingBuffer<Slot> events;
  RingBuffer<ChainType> chains;

 private:
  void DropChains(std::size_t count) noexcept {
    if (!chains.empty()) chains.DropFront(std::min(count, chains.size()));
  }
};

}  // namespace stillframe::detail
