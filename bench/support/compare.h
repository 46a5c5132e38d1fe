// Registers benchmarks so that main.cpp can print each case beside its peers.
#pragma once

#include <benchmark/benchmark.h>

#include <string>
#include <utility>

namespace stillframe::bench {

inline constexpr char kNameSeparator = '|';

template <class Run>
benchmark::internal::Benchmark* Register(const std::string& case_name, const std::string& contender,
                                         Run&& run) {
  const std::string name = case_name + kNameSeparator + contender + kNameSeparator;
  return benchmark::RegisterBenchmark(name.c_str(), std::forward<Run>(run));
}

/// Adds one contender to a case. A contender whose name starts with "stillframe" is ours, and the
/// others are its peers. `run` takes a benchmark::State&.
template <class Run>
benchmark::internal::Benchmark* Add(const std::string& case_name, const std::string& contender,
                                    Run&& run) {
  return Register(case_name, contender, std::forward<Run>(run))->UseRealTime();
}

/// Like Add, for a `run` that calls SetIterationTime.
template <class Run>
benchmark::internal::Benchmark* AddManuallyTimed(const std::string& case_name,
                                                 const std::string& contender, Run&& run) {
  return Register(case_name, contender, std::forward<Run>(run))->UseManualTime();
}

/// Adds a contender whose every iteration is one `call()`.
template <class Call>
void AddCall(const std::string& case_name, const std::string& contender, Call call) {
  Add(case_name, contender, [call](benchmark::State& state) mutable {
    for ([[maybe_unused]] auto iteration : state) {
      benchmark::DoNotOptimize(call());
      benchmark::ClobberMemory();
    }
  });
}

/// Says that one iteration does `count` operations, so that times are printed per operation.
/// Any other counter is printed beside the time.
inline void SetOperations(benchmark::State& state, double count) {
  state.counters["operations"] = benchmark::Counter(count, benchmark::Counter::kAvgThreads);
}

}  // namespace stillframe::bench
