#include "pass.h"

#include <cstdio>
#include <mutex>
#include <new>
#include <span>
#include <utility>

namespace stillframe {

const char* ToString(PassReason reason) noexcept {
  switch (reason) {
    case PassReason::kParallel:
      return "parallel";
    case PassReason::kMinCost:
      return "the total cost is not over min_cost";
    case PassReason::kMinItems:
      return "fewer items than min_items";
    case PassReason::kNoThreads:
      return "threads is 0";
    case PassReason::kMinCores:
      return "fewer cores than min_cores";
    case PassReason::kSwitchedOff:
      return "parallel is off";
    case PassReason::kForked:
      return "in a forked child";
    case PassReason::kNested:
      return "nested in another pass";
    case PassReason::kConcurrent:
      return "concurrent with another pass";
    case PassReason::kThreadStartFailed:
      return "a thread failed to start";
  }
  return "unknown";
}

namespace detail {
namespace {

void PrintFailure(const ItemFailure& failure) {
  try {
    if (failure.exception) std::rethrow_exception(failure.exception);
    std::fprintf(stderr, "stillframe: item %zu failed: it returned false\n", failure.index);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "stillframe: item %zu failed: %s\n", failure.index, error.what());
  } catch (...) {
    std::fprintf(stderr, "stillframe: item %zu failed: unknown exception\n", failure.index);
  }
}

void PrintFailures(std::span<const ItemFailure> failures) {
  constexpr std::size_t kMostLines = 16;
  const std::size_t shown = std::min(failures.size(), kMostLines);
  for (const ItemFailure& failure : failures.first(shown)) PrintFailure(failure);
  if (shown < failures.size()) {
    std::fprintf(stderr, "stillframe: and %zu more items failed\n", failures.size() - shown);
  }
}

void PrintStall(const StallReport& stall) {
  const double seconds = std::chrono::duration<double>(stall.elapsed).count();
  if (stall.running) {
    std::fprintf(stderr, "stillframe: still waiting for item %zu after %.2f s\n", stall.index,
                 seconds);
  } else if (stall.count == 1) {
    std::fprintf(stderr, "stillframe: item %zu stalled for %.2f s\n", stall.index, seconds);
  } else {
    std::fprintf(stderr, "stillframe: one of items %zu to %zu stalled for %.2f s\n", stall.index,
                 stall.index + stall.count - 1, seconds);
  }
}

}  // namespace

void Pass::NoteFailure(std::size_t index, std::exception_ptr exception, Mailbox* mail) noexcept {
  troubled_.store(true, std::memory_order_relaxed);
  try {
    if (mail == nullptr) {
      report_.failures.push_back({index, std::move(exception)});
    } else {
      const std::lock_guard hold(mail->lock);
      mail->failures.push_back({index, std::move(exception)});
    }
  } catch (const std::bad_alloc&) {
    NoteOutOfMemory();
  }
}

void Pass::NoteStall(const StallReport& stall, Progress& progress, Mailbox* mail) noexcept {
  // Acquire: a watcher who got here first has read the cursor, which may now move on.
  const Nanoseconds started =
      progress.started.exchange(Progress::kUnwatched, std::memory_order_acquire);
  if (started == Progress::kUnwatched) return;
  if (mail == nullptr) return ReportStall(stall);
  try {
    const std::lock_guard hold(mail->lock);
    mail->stalls.push_back(stall);
  } catch (const std::bad_alloc&) {
    NoteOutOfMemory();
  }
}

void Pass::NoteOutOfMemory() noexcept {
  troubled_.store(true, std::memory_order_relaxed);
  out_of_memory_.store(true, std::memory_order_relaxed);
}

void Pass::Watch(Progress& progress) noexcept {
  Nanoseconds started = progress.started.load(std::memory_order_acquire);
  const Nanoseconds elapsed = CoarseNow() - started;
  if (started == Progress::kUnwatched || elapsed <= rules_.stall_limit) return;
  const std::size_t item = progress.item.load(std::memory_order_relaxed);
  if (progress.started.compare_exchange_strong(started, Progress::kUnwatched)) {
    ReportStall({item, 1, elapsed, true});
  }
}

void Pass::CollectStalls(Mailbox& mail) noexcept {
  std::unique_lock hold(mail.lock);
  for (std::size_t i = 0; i < mail.stalls.size(); ++i) {
    const StallReport stall = mail.stalls[i];
    hold.unlock();
    ReportStall(stall);
    hold.lock();
  }
  mail.stalls.clear();
}

void Pass::CollectFailures(Mailbox& mail) noexcept {
  if (!troubled_.load(std::memory_order_relaxed)) return;
  try {
    // Both lists grow as if they had held every failure, one at a time, so that what is warm does
    // not depend on which threads met them.
    for (ItemFailure& failure : mail.failures) report_.failures.push_back(std::move(failure));
    mail.failures.reserve(report_.failures.size());
  } catch (const std::bad_alloc&) {
    NoteOutOfMemory();
  }
  mail.failures.clear();
}

void Pass::ReportStall(const StallReport& stall) noexcept {
  stalled_ = true;
  if (!rules_.options.on_stall) return PrintStall(stall);
  try {
    rules_.options.on_stall(stall);
  } catch (...) {
    troubled_.store(true, std::memory_order_relaxed);
    if (!hook_exception_) hook_exception_ = std::current_exception();
  }
}

void Pass::FinishSlow() {
  PooledVector<ItemFailure>& failures = report_.failures;
  std::sort(failures.begin(), failures.end(),
            [](const ItemFailure& a, const ItemFailure& b) { return a.index < b.index; });
  if (rules_.options.on_failure) {
    for (const ItemFailure& failure : failures) rules_.options.on_failure(failure);
  } else {
    PrintFailures(failures);
  }
  if (hook_exception_) std::rethrow_exception(hook_exception_);
  if (out_of_memory_.load(std::memory_order_relaxed)) throw std::bad_alloc();
}

}  // namespace detail
}  // namespace stillframe
