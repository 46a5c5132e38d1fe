// The cold paths that need stdio or a try block, neither of which belongs in a public header.
#pragma once

#include <stillframe/config.h>
#include <stillframe/events/options.h>

#include <cstddef>
#include <span>
#include <string_view>

namespace stillframe::detail {

/// Each writes one line to stderr, without allocating.
STILLFRAME_API void PrintFeedbackLoop(const FeedbackLoop& loop) noexcept;
STILLFRAME_API void PrintOverflow(std::span<const std::string_view> types,
                                  std::size_t max_capacity) noexcept;

STILLFRAME_API void RunAndIgnoreExceptions(void (*run)(void*), void* context) noexcept;

template <class Run>
void RunAndIgnoreExceptions(Run run) noexcept {
  RunAndIgnoreExceptions([](void* context) { (*static_cast<Run*>(context))(); }, &run);
}

}  // namespace stillframe::detail
