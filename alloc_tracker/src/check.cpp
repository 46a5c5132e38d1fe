// The test macros' verdict, and the story of a failure.
#include <stillframe/alloc_tracker/check.h>

#include <string>
#include <utility>

#include "runtime.h"
#include "wording.h"

namespace stillframe::detail {

struct AllocCheck::State {
  const Runtime* runtime = nullptr;  // null unless it is watching
  AllocCounts start;
  Witness witness;
  std::string message;

  void StopWatching() {
    if (runtime != nullptr) std::exchange(runtime, nullptr)->context()->witness = witness.outer;
  }
};

AllocCheck::AllocCheck() {
  const IgnoreAllocScope ignore;
  state_ = new State;
  if (!TrackerActive()) return;
  const Runtime* runtime = state_->runtime = FindRuntime();
  runtime->prepare_stacks();
  state_->witness.outer = std::exchange(runtime->context()->witness, &state_->witness);
  state_->start = runtime->counts(Threads::kThis);
}

AllocCheck::~AllocCheck() {
  const IgnoreAllocScope ignore;
  state_->StopWatching();
  delete state_;
}

bool AllocCheck::Finish(std::uint64_t expected, const char* statement) {
  const IgnoreAllocScope ignore;
  const Runtime* runtime = state_->runtime;
  if (runtime == nullptr) {
    state_->message = InactiveMessage();
    return false;
  }
  const AllocCounts counts = runtime->counts(Threads::kThis) - state_->start;
  state_->StopWatching();
  if (counts.allocations == expected) return true;

  state_->message = std::string(statement) + " made " + Counted(counts.allocations, "allocation") +
                    " (" + Counted(counts.bytes, "byte") + "), expected " +
                    std::to_string(expected) + "\n";
  runtime->describe(
      state_->witness, [](void* to, const char* text) { *static_cast<std::string*>(to) += text; },
      &state_->message);
  return false;
}

const char* AllocCheck::Message() const noexcept { return state_->message.c_str(); }

}  // namespace stillframe::detail
