// Each public call, beside what a user would write without it.
#include <stillframe/workers.h>

#include <memory>

#include "split_by_count.h"
#include "support/compare.h"
#include "workload.h"

#ifdef WITH_TBB
#include <oneapi/tbb/enumerable_thread_specific.h>
#endif

namespace stillframe::bench {
namespace {

using benchmark::DoNotOptimize;

/// `prepare` returns the call to time.
template <class Prepare>
void AddCall(const std::string& name, const std::string& contender, Prepare prepare) {
  Add(name, contender, [=](benchmark::State& state) {
    WorkerPool workers({.on_failure = [](const ItemFailure&) {}});
    auto call = prepare(workers);
    for ([[maybe_unused]] auto _ : state) {
      call();
      benchmark::ClobberMemory();
    }
  })->MinTime(0.01);
}

void AddLoops(const std::string& name, std::size_t count, std::size_t length) {
  const auto make = [=] { return MakeTexts(std::vector(count, length)); };
  AddCall(name, "stillframe", [=](WorkerPool& workers) {
    workers.SetParallel(false);
    return [&workers, texts = make()]() mutable { workers.ForEach(texts, kLength, Hash()); };
  });
  AddCall(name, "add the costs, then loop", [=](WorkerPool&) {
    return [texts = make()]() mutable {
      std::size_t total = 0;
      for (const Text& text : texts) total += kLength(text);
      DoNotOptimize(total);
      for (Text& text : texts) Hash()(text);
    };
  });
}

void AddFailures() {
  const std::string name = "10 items, of which 3 return false";
  const auto even = [](const Text& text) { return text.chars.size() % 2 == 0; };
  const auto make = [] { return MakeTexts({2, 3, 4, 6, 7, 8, 8, 9, 2, 4}); };
  AddCall(name, "stillframe", [=](WorkerPool& workers) {
    return [=, &workers, texts = make()] { DoNotOptimize(workers.ForEach(texts, kLength, even)); };
  });
  AddCall(name, "loop and std::vector", [=](WorkerPool&) {
    return [=, texts = make()] {
      std::vector<std::size_t> failed;
      for (std::size_t i = 0; i < texts.size(); ++i) {
        if (!even(texts[i])) failed.push_back(i);
      }
      DoNotOptimize(failed);
    };
  });
}

void AddScratch() {
  using Scratch = std::vector<int>;
  AddCall("WorkerLocal::Get", "stillframe", [](WorkerPool& workers) {
    return
        [local = std::make_unique<WorkerLocal<Scratch>>(workers)] { DoNotOptimize(&local->Get()); };
  });
  AddCall("WorkerLocal::Get", "thread_local, which can't be trimmed", [](WorkerPool&) {
    return [] {
      thread_local Scratch scratch;
      DoNotOptimize(&scratch);
    };
  });
  AddCall("WorkerLocal: make, Get, Visit, destroy", "stillframe", [](WorkerPool& workers) {
    return [&workers] {
      WorkerLocal<Scratch> local(workers);
      DoNotOptimize(&local.Get());
      local.Visit([](Scratch& scratch) { DoNotOptimize(scratch); });
    };
  });
#ifdef WITH_TBB
  using TbbLocal = tbb::enumerable_thread_specific<Scratch>;
  AddCall("WorkerLocal::Get", "oneTBB", [](WorkerPool&) {
    return [local = std::make_unique<TbbLocal>()] { DoNotOptimize(&local->local()); };
  });
  AddCall("WorkerLocal: make, Get, Visit, destroy", "oneTBB", [](WorkerPool&) {
    return [] {
      TbbLocal local;
      DoNotOptimize(&local.local());
      for (Scratch& scratch : local) DoNotOptimize(scratch);
    };
  });
#endif
}

void AddThreadCalls() {
  const std::size_t threads = UsableCores() - 1;
  const auto plain_pool = [=] { return std::make_unique<SplitByCount>(threads); };
  AddCall("OnEachThread", "stillframe",
          [](WorkerPool& workers) { return [&workers] { workers.OnEachThread([] {}); }; });
  AddCall("OnEachThread", "condition variable", [=](WorkerPool&) {
    return [pool = plain_pool()] { pool->OnEachThread([](std::size_t) {}); };
  });

  const std::string trim = "fill 64 KiB on each thread, then Trim";
  constexpr std::size_t kBytes = 64 * 1024;
  AddCall(trim, "stillframe", [](WorkerPool& workers) {
    return [&workers, local = std::make_unique<WorkerLocal<std::string>>(workers)] {
      workers.OnEachThread([&] { local->Get().resize(kBytes); });
      workers.Trim();
    };
  });
  AddCall(trim, "condition variable", [=](WorkerPool&) {
    return [pool = plain_pool()] {
      thread_local std::string scratch;
      for (const std::size_t size : {kBytes, std::size_t{0}}) {
        const auto resize = [=](std::size_t) { std::string(size, 0).swap(scratch); };
        pool->OnEachThread(resize);
        resize(0);
      }
    };
  });

  const std::string life = "make a pool, reach its threads, end it";
  AddCall(life, "stillframe", [=](WorkerPool&) {
    return [=] { WorkerPool({.threads = threads}).OnEachThread([] {}); };
  });
  AddCall(life, "condition variable",
          [=](WorkerPool&) { return [=] { plain_pool()->OnEachThread([](std::size_t) {}); }; });

  AddCall("UsableCores", "stillframe",
          [](WorkerPool&) { return [] { DoNotOptimize(UsableCores()); }; });
  AddCall("UsableCores", "hardware_concurrency, blind to quotas",
          [](WorkerPool&) { return [] { DoNotOptimize(std::thread::hardware_concurrency()); }; });
}

[[maybe_unused]] const bool kRegistered = [] {
  AddLoops("under the gate: hash 2 x 12", 2, 12);
  AddLoops("under the gate: hash 8 x 60", 8, 60);
  AddLoops("under the gate: hash 40 x 12", 40, 12);
  AddLoops("switched off: hash 10,000 x 12", 10'000, 12);
  AddFailures();
  AddScratch();
  AddThreadCalls();
  return true;
}();

}  // namespace
}  // namespace stillframe::bench
