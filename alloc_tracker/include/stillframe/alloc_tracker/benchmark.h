// Allocations and bytes per iteration, for Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>
#include <stillframe/alloc_tracker.h>
#include <stillframe/alloc_tracker/check.h>

#include <optional>

namespace stillframe {

/// Declare one just before the timing loop. When destroyed, it adds the counters "allocs/iter"
/// and "bytes/iter". Without working hooks the benchmark is skipped with an error.
class BenchmarkAllocations {
 public:
  [[nodiscard]] explicit BenchmarkAllocations(benchmark::State& state,
                                              Threads threads = Threads::kThis)
      : state_(state) {
    if (TrackerActive()) {
      scope_.emplace(threads);
    } else {
      state.SkipWithError(detail::InactiveMessage());
    }
  }
  ~BenchmarkAllocations() {
    if (!scope_) return;
    const AllocCounts counts = scope_->Counts();
    const IgnoreAllocScope ignore;
    state_.counters["allocs/iter"] = PerIteration(counts.allocations);
    state_.counters["bytes/iter"] = PerIteration(counts.bytes);
  }
  BenchmarkAllocations(const BenchmarkAllocations&) = delete;
  BenchmarkAllocations& operator=(const BenchmarkAllocations&) = delete;

 private:
  static benchmark::Counter PerIteration(std::uint64_t total) {
    return {static_cast<double>(total), benchmark::Counter::kAvgIterations};
  }

  benchmark::State& state_;
  std::optional<AllocScope> scope_;
};

}  // namespace stillframe
