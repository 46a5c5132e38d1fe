#include <stillframe/alloc_tracker/check.h>

#include <string>

#include "runtime.h"

namespace stillframe::detail {

struct AllocCheck::State {
  AllocCounts start;
  std::string message;
};

AllocCheck::AllocCheck() {
  const IgnoreAllocScope ignore;
  state_ = new State;
  if (TrackerActive()) state_->start = FindRuntime()->counts(Threads::kThis);
}

AllocCheck::~AllocCheck() {
  const IgnoreAllocScope ignore;
  delete state_;
}

bool AllocCheck::Finish(std::uint64_t expected, const char* statement) {
  const IgnoreAllocScope ignore;
  if (!TrackerActive()) {
    state_->message = InactiveMessage();
    return false;
  }
  const AllocCounts counts = FindRuntime()->counts(Threads::kThis) - state_->start;
  if (counts.allocations == expected) return true;
  state_->message = std::string(statement) + " made " + std::to_string(counts.allocations) +
                    " allocations (" + std::to_string(counts.bytes) + " bytes), expected " +
                    std::to_string(expected);
  return false;
}

const char* AllocCheck::Message() const noexcept { return state_->message.c_str(); }

}  // namespace stillframe::detail
