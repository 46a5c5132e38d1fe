// A memory barrier that one thread runs on behalf of all the threads of the process.
#pragma once

namespace stillframe::detail {

[[nodiscard]] bool HasProcessBarrier() noexcept;

/// On return, every other thread has passed a full fence since the call began.
/// Needs HasProcessBarrier().
void ProcessBarrier() noexcept;

}  // namespace stillframe::detail
