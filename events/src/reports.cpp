#include <stillframe/events/detail/reports.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace stillframe::detail {
namespace {

using NameList = std::array<char, 1024>;

// Joined first, so that the line is one write and other threads' output can't split it.
NameList Join(std::span<const std::string_view> names) noexcept {
  NameList list{};
  std::size_t size = 0;
  for (const std::string_view name : names) {
    for (const std::string_view part : {std::string_view(size == 0 ? "" : ", "), name}) {
      size += part.copy(list.data() + size, list.size() - 1 - size);
    }
  }
  return list;
}

}  // namespace

void PrintFeedbackLoop(const FeedbackLoop& loop) noexcept {
  std::fprintf(stderr,
               "stillframe: feedback loop: %llu events in a row were each posted by the handler of "
               "the one before (%s). If that is intended, raise max_chain.\n",
               static_cast<unsigned long long>(loop.length), Join(loop.types).data());
}

void PrintOverflow(std::span<const std::string_view> types, std::size_t max_capacity) noexcept {
  std::fprintf(stderr,
               "stillframe: an event queue (%s) has reached its max_capacity of %llu and is "
               "refusing posts. Receive more often, or raise max_capacity.\n",
               Join(types).data(), static_cast<unsigned long long>(max_capacity));
}

void RunAndIgnoreExceptions(void (*run)(void*), void* context) noexcept {
  try {
    run(context);
  } catch (...) {
    // The caller sees from its own state that `run` didn't finish.
  }
}

}  // namespace stillframe::detail
