// Types with formatters of the kinds that users write.
#pragma once

#include <fmt/format.h>

namespace stillframe::test {

struct Gold {
  int amount;
};

struct Point {
  int x, y;
};

}  // namespace stillframe::test

template <>
struct fmt::formatter<stillframe::test::Gold> : fmt::formatter<int> {
  fmt::appender format(stillframe::test::Gold gold, fmt::format_context& context) const {
    return fmt::format_to(fmt::formatter<int>::format(gold.amount, context), "g");
  }
};

template <>
struct fmt::formatter<stillframe::test::Point> {
  constexpr const char* parse(fmt::format_parse_context& context) { return context.begin(); }
  fmt::appender format(stillframe::test::Point point, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "({}, {})", point.x, point.y);
  }
};
