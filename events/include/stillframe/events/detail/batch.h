// The events that one Drain or Dispatch has taken.
//
// They are in a lane that only this object can reach, so handlers run with no lock held, and
// nothing that is posted meanwhile can move, drop or merge into them. Whatever is still in the lane
// when the batch ends goes back to the front of the queue. That one rule covers a retry, an early
// stop and a handler's exception.
#pragma once

#include <stillframe/events/detail/channel.h>
#include <stillframe/events/options.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace stillframe::detail {

template <class Slot>
class Batch {
  using Types = Slots<Slot>;
  using Hold = BiasedLock::Hold;

 public:
  using ChainType = typename Lane<Slot>::ChainType;

  enum class Shape {
    kAny,
    kContiguous,
    kEvenIfEmpty,  // the caller has an event of its own to deliver
  };

  /// Takes at most `limit` events, or none if this thread is already in one of the handlers.
  Batch(Channel<Slot>& channel, std::size_t limit, Shape shape = Shape::kAny) : channel_(channel) {
    channel.pacer_.BeforeDrain();
    const ThreadToken self = ThisThread();
    const Hold hold(channel.lock_, self);
    const std::size_t count = std::min(limit, channel.backlog_.size());
    if ((count == 0 && shape != Shape::kEvenIfEmpty) || channel.BatchOf(self) != nullptr) return;
    channel.high_water_ = std::max(channel.high_water_, channel.backlog_.size());
    lane_ = channel.backlog_.LendSpare();
    if (lane_ == nullptr) [[unlikely]] {
      lane_ = &own_lane_.emplace(channel.backlog_.slots());
    }
    channel.backlog_.Take(*lane_, count, shape == Shape::kContiguous);
    channel.taken_ += count;
    taken_ = count;
    left_nothing_ = channel.backlog_.size() == 0;
    thread_ = self;
    next_ = channel.batches_;
    channel.batches_ = this;
    channel.Refresh();
  }
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;

  ~Batch() {
    if (lane_ == nullptr) return;
    if (!lane_->events.empty()) PutBack();
    const Hold hold(channel_.lock_);
    Batch** link = &channel_.batches_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    channel_.taken_ -= taken_;
    if (unheard_ != 0) channel_.unheard_ += unheard_;
    if (!own_lane_) channel_.backlog_.ReturnSpare();
    const Lane<Slot>& pending = channel_.backlog_.lane();
    // Events beyond the last chain came from outside any handler, and so from another thread.
    if (left_nothing_ && pending.events.size() > pending.chains.size()) {
      channel_.pacer_.NoteBusySender();
    }
    if (channel_.looping_types_.any() && channel_.batches_ == nullptr && pending.chains.empty()) {
      channel_.looping_types_.reset();
    }
    channel_.Refresh();
  }

  /// Calls `handler`, which returns a Consume, on each event. Returns how many it consumed.
  template <class Handler>
  std::size_t DeliverEach(Handler&& handler) {
    if (lane_ == nullptr) return 0;
    std::size_t consumed = 0;
    while (lane_->events.size() > retries_) {
      Consume verdict = Consume::kDone;
      {
        // The count is a local until the run ends, so a simple handler makes a tight loop.
        Run run{*lane_};
        for (Slot& event : NextRun()) {
          if constexpr (Types::kCount > 1) type_in_hand_ = Types::TypeOf(event);
          run.in_hand = 1;
          verdict = handler(event);
          run.in_hand = 0;
          if (verdict != Consume::kDone) break;
          event.~Slot();
          ++run.destroyed;
        }
        consumed += run.destroyed;
      }
      if (verdict == Consume::kStop) break;
      if (verdict == Consume::kRetryLater) {
        lane_->MoveFrontTo(*lane_);
        ++retries_;
      }
    }
    return consumed;
  }

  /// Calls `handler` once with all the events, if there are any. Needs Shape::kContiguous.
  template <class Handler>
  std::size_t DeliverAll(Handler&& handler) {
    if (lane_ == nullptr) return 0;
    const std::span<Slot> events = lane_->events.FrontRun();
    if (channel_.options_.trace) {
      for (std::size_t i = 0; i < events.size(); ++i) {
        channel_.Trace(events[i], lane_->ChainAt(i).length);
      }
    }
    // Any of the events may be why the handler posts. The shortest chain raises no false alarm.
    if (lane_->chains.size() == events.size()) {
      chain_in_hand_ = *std::min_element(
          lane_->chains.begin(), lane_->chains.end(),
          [](const ChainType& a, const ChainType& b) { return a.length < b.length; });
    }
    const Run all{.lane = *lane_, .in_hand = events.size()};
    handler(events);
    return events.size();
  }

  [[nodiscard]] const ChainType& chain_in_hand() const noexcept { return chain_in_hand_; }
  void SetInHand(std::size_t type, const ChainType& chain) noexcept {
    type_in_hand_ = type;
    chain_in_hand_ = chain;
  }
  void CountUnheard() noexcept { ++unheard_; }

 private:
  friend class Channel<Slot>;

  // Removes the events that a handler has had, also when it throws.
  struct Run {
    Lane<Slot>& lane;
    std::size_t destroyed = 0;
    std::size_t in_hand = 0;
    STILLFRAME_ALWAYS_INLINE ~Run() {
      lane.ForgetFront(destroyed);
      if (in_hand != 0) lane.DropFront(in_hand);
    }
  };

  // The next events that need no trace and no change of chain between them.
  std::span<Slot> NextRun() {
    const std::span<Slot> run = lane_->events.FrontRun();
    chain_in_hand_ = lane_->ChainAt(0);
    if (channel_.options_.trace) [[unlikely]] {
      type_in_hand_ = Types::TypeOf(run.front());
      channel_.Trace(run.front(), chain_in_hand_.length);
    } else if (lane_->chains.empty()) {
      return run.first(std::min(run.size(), lane_->events.size() - retries_));
    }
    return run.first(1);
  }

  STILLFRAME_NOINLINE void PutBack() noexcept {
    left_nothing_ = false;
    for (; retries_ != 0; --retries_) lane_->MoveBackTo(*lane_);
    {
      Alarm alarm;
      const Hold hold(channel_.lock_);
      channel_.backlog_.PutBack(*lane_);
      channel_.merged_on_return_ += lane_->events.size();
      channel_.taken_ -= std::exchange(taken_, 0);
      channel_.sleepers_.WakeAll(alarm);
      channel_.Refresh();
    }
    lane_->DropFront(lane_->events.size());
  }

  Channel<Slot>& channel_;
  Lane<Slot>* lane_ = nullptr;          // stays null if there is nothing to do
  std::optional<Lane<Slot>> own_lane_;  // if another thread's drain has the spare
  ThreadToken thread_ = 0;
  Batch* next_ = nullptr;  // guarded by the channel's lock
  std::size_t taken_ = 0;
  bool left_nothing_ = false;
  std::size_t retries_ = 0;  // events to retry wait at the back of the lane
  std::uint64_t unheard_ = 0;
  std::size_t type_in_hand_ = 0;
  ChainType chain_in_hand_;
};

}  // namespace stillframe::detail
