// Runs a FormatPlan. The fields that a HUD is mostly made of ("{}", "{:02}", "{:.1f}") become
// straight-line code with one check for room, and fmt writes their digits. Any other pattern goes
// to fmt whole.
#pragma once

#include <fmt/compile.h>
#include <stillframe/config.h>
#include <stillframe/text/arguments.h>
#include <stillframe/text/format_plan.h>

#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

namespace stillframe::detail {

/// Writes what fmt's "{:0N}" does.
STILLFRAME_API char* WriteZeroPadded(char* out, SignedMagnitude value, std::size_t width) noexcept;

template <class Integer>
inline char* WriteInteger(char* out, Integer value) noexcept {
  return fmt::format_to(out, FMT_COMPILE("{}"), value);
}

template <class T>
STILLFRAME_ALWAYS_INLINE char* WriteField(char* out, const T& value,
                                          [[maybe_unused]] std::size_t number) noexcept {
  if constexpr (IntegerArgument<T>) {
    return number == 0 ? WriteInteger(out, +value)
                       : WriteZeroPadded(out, SignedMagnitude::Of(value), number);
  } else if constexpr (DoubleArgument<T>) {
    return WriteFixed(out, static_cast<double>(value), static_cast<int>(number), true);
  } else if constexpr (OwnNumber<T>) {
    return value.Write(out);
  } else if constexpr (std::is_same_v<T, char>) {
    *out = value;
    return out + 1;
  } else {
    std::memcpy(out, value.data(), value.size());
    return out + value.size();
  }
}

/// The room that a field needs beyond what the plan has counted.
template <class T>
STILLFRAME_ALWAYS_INLINE std::size_t UnplannedSize([[maybe_unused]] const T& value) noexcept {
  if constexpr (std::is_same_v<T, Grouped>) {
    return value.MaxSize();
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    // No sum of sizes can wrap around, and the pool refuses this much.
    return value.size() <= kMaxRequestBytes ? value.size() : kMaxRequestBytes + 1;
  } else {
    return 0;
  }
}

/// The argument at kIndex, or empty text for a step that has no field.
template <std::size_t kIndex, class First = std::string_view, class... Rest>
STILLFRAME_ALWAYS_INLINE constexpr decltype(auto) Nth(const First& first = "",
                                                      const Rest&... rest) noexcept {
  if constexpr (kIndex == PatternPiece::kNone) {
    return std::string_view("");
  } else if constexpr (kIndex == 0) {
    return (first);
  } else {
    return Nth<kIndex - 1>(rest...);
  }
}

template <std::size_t kSize>
STILLFRAME_ALWAYS_INLINE char* WriteLiteral(char* out, const char* literal) noexcept {
  std::memcpy(out, literal, kSize);
  return out + kSize;
}

template <PatternError kError, FormatLiteral kPattern>
void RefusePattern() {
  static_assert(kError != PatternError::kUnclosedField,
                "stillframe: the pattern has a '{' that is not closed. Write '{{' for a brace.");
  static_assert(kError != PatternError::kUnmatchedBrace,
                "stillframe: the pattern has a '}' that closes nothing. Write '}}' for a brace.");
  static_assert(kError != PatternError::kMissingArgument,
                "stillframe: the pattern needs more arguments than it is given.");
  static_assert(kError != PatternError::kUnknownName,
                "stillframe: a field is named or misspelt. Only SetPattern takes named fields.");
  static_assert(kError != PatternError::kMixedNumbering,
                "stillframe: the pattern mixes '{}' with numbered fields.");
  static_assert(kError != PatternError::kBadOptions,
                "stillframe: the options after a ':' don't suit the type of that argument.");
}

/// Args are prepared types, without const or reference.
template <FormatLiteral kPattern, class... Args>
struct CompiledFormat {
  static constexpr const FormatFacts& kFacts = kPlanOf<kPattern, Args...>;
  static constexpr const FormatStep* kSteps = kPlanOf<kPattern, Args...>.steps;
  using Steps = std::make_index_sequence<kFacts.step_count>;

  /// Requires a direct plan, and room for its text.
  template <std::size_t... kStep>
  STILLFRAME_ALWAYS_INLINE static char* Write(std::index_sequence<kStep...> /*steps*/, char* out,
                                              [[maybe_unused]] const Args&... args) noexcept {
    ((out = WriteField(WriteLiteral<kSteps[kStep].literal_size>(
                           out, kPattern.chars + kSteps[kStep].literal_offset),
                       Nth<kSteps[kStep].argument>(args...), kSteps[kStep].number)),
     ...);
    return out;
  }

  /// Requires a bounded plan.
  template <std::size_t... kStep>
  STILLFRAME_ALWAYS_INLINE static char* MakeRoom(std::index_sequence<kStep...> /*steps*/,
                                                 Scratch& scratch,
                                                 [[maybe_unused]] const Args&... args) {
    scratch.reserve((kFacts.max_size + ... + UnplannedSize(Nth<kSteps[kStep].argument>(args...))));
    return scratch.data();
  }

  /// Formats into `scratch`, which the result points into.
  STILLFRAME_ALWAYS_INLINE static TextView Render(Scratch& scratch, const Args&... args) {
    if constexpr (kFacts.error != PatternError::kNone) {
      RefusePattern<kFacts.error, kPattern>();
      return nullptr;
    } else if constexpr (kFacts.direct) {
      char* const start = MakeRoom(Steps(), scratch, args...);
      return {start, static_cast<std::size_t>(Write(Steps(), start, args...) - start)};
    } else {
      [[maybe_unused]] constexpr fmt::format_string<const Args&...> kChecked{kPattern.View()};
      if constexpr (kFacts.has_custom) {
        // fmt's compiled form asks more of a formatter than its ordinary one does.
        fmt::format_to(fmt::appender(scratch), kChecked, args...);
      } else if constexpr (kFacts.bounded) {
        char* const start = MakeRoom(Steps(), scratch, args...);
        return {start, static_cast<std::size_t>(
                           fmt::format_to(start, FMT_COMPILE(kPattern.chars), args...) - start)};
      } else {
        fmt::format_to(fmt::appender(scratch), FMT_COMPILE(kPattern.chars), args...);
      }
      return {scratch.data(), scratch.size()};
    }
  }
};

template <FormatLiteral kPattern, class... Args>
using FormatOf = CompiledFormat<kPattern, std::remove_cvref_t<Prepared<Args>>...>;

}  // namespace stillframe::detail
