// Takes a pass that is through the gate, and runs it with the workers or without, as has paid.
#pragma once

#include <stillframe/workers/job.h>

#include <cstddef>
#include <cstdint>

#include "crew.h"
#include "pass.h"
#include "plan.h"
#include "wake_advisor.h"

namespace stillframe::detail {

/// One thread at a time may call a scheduler.
class Scheduler {
 public:
  struct Result {
    float work = 0;  ///< The nanoseconds that the pass would have taken on one thread.
    std::size_t threads = 1;
  };

  Scheduler(Crew& crew, std::size_t cores, bool always_wake)
      : crew_(crew), plan_(cores), always_wake_(always_wake) {}

  Result Run(const Job& job, Pass& pass) {
    CallHistory& history = advisor_.History(reinterpret_cast<std::uintptr_t>(job.run));
    const bool large = job.size > plan_.Blocks();
    Result result;
    if (always_wake_ || !history.IsKnown() ||
        (large && history.PredictByCount(job.size) > CallHistory::kAlwaysPays)) {
      // Adding up this many costs takes about as long as waking up.
      if (large) crew_.Alert();
      result = RunShared(job, pass, 0);
      history.RecordWork(result.work, plan_.Cost(), job.size);
    } else {
      result = RunAsAdvised(job, pass, history);
    }
    last_end_ = PreciseNow();
    return result;
  }

 private:
  static float ToFloat(Nanoseconds time) { return static_cast<float>(time.count()); }

  Result RunAsAdvised(const Job& job, Pass& pass, CallHistory& history) {
    const std::uint64_t cost = Plan::Measure(job, 0, job.size);
    const float predicted = history.PredictByCost(cost);
    Result result;
    if (predicted > CallHistory::kAlwaysPays) {
      result = RunShared(job, pass, 0);
    } else if (predicted < CallHistory::kNeverPays) {
      result = RunAlone(job, pass, PreciseNow(), 2);
    } else {
      const Nanoseconds start = PreciseNow();
      WakeTrial& trial = history.Trial(cost, start - last_end_ < crew_.Linger());
      result = trial.ShouldWake() ? RunShared(job, pass, 0)
                                  : RunAlone(job, pass, start, predicted < 10'000 ? 2 : 8);
      trial.Record(ToFloat(PreciseNow() - start) / static_cast<float>(cost));
    }
    history.RecordWork(result.work, cost, job.size);
    return result;
  }

  /// Looks at the clock between `parts` parts, and calls for help after all if the work has turned
  /// out heavier than its cost said.
  Result RunAlone(const Job& job, Pass& pass, Nanoseconds start, std::size_t parts) {
    const std::size_t part = job.size / parts + 1;
    float elapsed = 0;
    std::size_t done = 0;
    while (done < job.size && elapsed < CallHistory::kAlwaysPays) {
      const std::size_t end = std::min(done + part, job.size);
      pass.RunOnCaller(done, end);
      done = end;
      elapsed = ToFloat(PreciseNow() - start);
    }
    Result result = done < job.size ? RunShared(job, pass, done) : Result();
    result.work += elapsed;
    return result;
  }

  Result RunShared(const Job& job, Pass& pass, std::size_t first) {
    plan_.Make(job, first);
    const Crew::Outcome outcome = crew_.Share(pass, plan_.Batches());
    // Scaled up from the caller's share, whose time holds neither the wake-up nor the wait.
    const float scale =
        static_cast<float>(plan_.Cost() + 1) / static_cast<float>(outcome.own_cost + 1);
    return {ToFloat(outcome.own_time) * scale, outcome.threads};
  }

  Crew& crew_;
  Plan plan_;
  const bool always_wake_;
  Nanoseconds last_end_ = {};
  WakeAdvisor advisor_;
};

}  // namespace stillframe::detail
