// Learns, for each call of ForEach in the program, whether waking the workers pays.
//
// That depends on the price of the wake-up call, on how late the workers come and on how cold their
// caches are, none of which can be known beforehand. So short passes are now and then timed both
// ways, and the faster way is kept. Long passes always wake: a trial there would cost a frame more
// than a wasted wake-up does.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace stillframe::detail {

/// Times a few passes the usual way, a few the other way, and then rests. The passes of one way are
/// consecutive, because one wake-up may serve several that follow closely.
///
/// It leans towards waking. A wasted wake-up costs a few microseconds and a missed one up to half
/// the pass, and workers that have been left asleep look slow until their caches are warm again.
class WakeTrial {
 public:
  [[nodiscard]] bool ShouldWake() const { return step_ < kSamples ? wake_ : !wake_; }

  /// Takes the time per unit of cost of a pass that did as ShouldWake() said.
  void Record(float time) {
    const int step = step_++;
    const int settled = kSamples + (wake_ ? 0 : kSettling);
    if (step < 0 || (step >= kSamples && step < settled)) return;
    sum_ += time;
    worst_ = std::max(worst_, time);
    if (step_ == kSamples) {
      usual_score_ = TakeScore();
    } else if (step_ == settled + kSamples) {
      const float other_score = TakeScore();
      Decide(wake_ ? usual_score_ : other_score, wake_ ? other_score : usual_score_);
    }
  }

 private:
  static constexpr int kSamples = 6;
  static constexpr int kSettling = 4;
  static constexpr int kShortestRest = 16;
  static constexpr int kLongestRestAsleep = 96;
  static constexpr int kLongestRestAwake = 768;
  static constexpr float kMargin = 1.05F;

  /// Without the worst sample, which may have been preempted.
  float TakeScore() { return std::exchange(sum_, 0.0F) - std::exchange(worst_, 0.0F); }

  void Decide(float awake, float asleep) {
    const bool wake = awake < asleep * kMargin;
    rest_ = wake ? std::clamp(rest_ * 2, kLongestRestAsleep, kLongestRestAwake)
                 : (wake_ ? kShortestRest : std::min(rest_ * 2, kLongestRestAsleep));
    wake_ = wake;
    step_ = -rest_;
  }

  float sum_ = 0;
  float worst_ = 0;
  float usual_score_ = 0;
  int step_ = -kSettling;  // negative while resting
  int rest_ = 0;
  bool wake_ = true;
};

/// What is known of one call of ForEach.
class CallHistory {
 public:
  /// Work, in nanoseconds on one thread, beyond which there is no need for a trial.
  static constexpr float kAlwaysPays = 300'000;
  static constexpr float kNeverPays = 1'000;

  [[nodiscard]] bool IsKnown() const { return time_per_cost_ > 0; }
  [[nodiscard]] float PredictByCost(std::uint64_t cost) const {
    return time_per_cost_ * static_cast<float>(cost);
  }
  [[nodiscard]] float PredictByCount(std::size_t items) const {
    return time_per_item_ * static_cast<float>(items);
  }

  /// Takes the time that a whole pass would have taken on one thread.
  void RecordWork(float time, std::uint64_t cost, std::size_t items) {
    time_per_cost_ = time / static_cast<float>(std::max<std::uint64_t>(cost, 1));
    time_per_item_ = time / static_cast<float>(items);
  }

  /// There is a trial for each half of a doubling in cost. `close` says that the pass follows the
  /// last so closely that workers who had been woken would still be awake.
  WakeTrial& Trial(std::uint64_t cost, bool close) {
    const auto size = std::bit_cast<std::uint32_t>(static_cast<float>(cost)) >> 22;
    return trials_[close ? 1 : 0][size % kSizes];
  }

 private:
  // Enough to tell apart the sizes between kNeverPays and kAlwaysPays.
  static constexpr std::size_t kSizes = 18;

  float time_per_cost_ = 0;
  float time_per_item_ = 0;
  std::array<std::array<WakeTrial, kSizes>, 2> trials_;
};

/// The histories of the latest calls. One that is forgotten starts again by waking the workers.
class WakeAdvisor {
 public:
  CallHistory& History(std::uintptr_t call) {
    for (std::size_t i = 0; i < kCalls; ++i) {
      if (calls_[i] == call) return histories_[i];
    }
    const std::size_t oldest = added_++ % kCalls;
    calls_[oldest] = call;
    return histories_[oldest] = {};
  }

 private:
  static constexpr std::size_t kCalls = 32;

  std::size_t added_ = 0;
  std::array<std::uintptr_t, kCalls> calls_ = {};
  std::array<CallHistory, kCalls> histories_;
};

}  // namespace stillframe::detail
