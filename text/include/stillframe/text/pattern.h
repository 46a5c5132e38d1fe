// Patterns that are known only at run time, such as translations. They are read by the library, in
// one copy, so a bad one fails softly whatever flags the caller was compiled with.
#pragma once

#include <fmt/format.h>
#include <stillframe/config.h>
#include <stillframe/text/arguments.h>
#include <stillframe/text/text_view.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace stillframe {

/// The greatest width that a field of a run-time pattern may have.
inline constexpr int kMaxFieldWidth = 4096;

struct PatternResult {
  bool changed = false;
  bool ok = true;
  std::string_view error;        ///< Empty if ok. Static text that ends in a NUL.
  std::size_t error_offset = 0;  ///< Where the bad field begins in the pattern, in bytes.
};

template <class T>
struct NamedArgument {
  std::string_view name;
  const T& value;
};

/// An argument for the field "{name}". It also counts as the positional argument that it is.
/// It refers to both of its parts, so use it within the call.
template <class T>
[[nodiscard]] NamedArgument<T> Arg(TextView name, const T& value) noexcept {
  return {name.View(), value};
}

namespace detail {

struct PatternArgument {
  ArgumentKind kind;
  std::string_view name;
  const void* object;  // the prepared argument
  // `options` include the '}' after them. Both functions may throw fmt::format_error.
  void (*format)(Scratch& out, std::string_view options, const void* object);
  // Only for kCustom, and null for a type that fmt converts to another.
  bool (*accepts)(std::string_view options);
  // Where these can stand in for the argument, `direct` is set.
  bool direct;
  union {
    std::uint64_t integer;
    double real;
  };
};

template <class T>
void FormatErased(Scratch& out, std::string_view options, const void* object) {
  const T& value = *static_cast<const T*>(object);
  if constexpr (OwnNumber<T>) {
    if (options.size() == 1) {
      out.reserve(out.size() + value.MaxSize());
      return out.resize(static_cast<std::size_t>(value.Write(out.end()) - out.data()));
    }
  }
  if constexpr (HasFormatter<T>) {
    fmt::formatter<T> formatter;
    fmt::format_parse_context parse_context(options);
    formatter.parse(parse_context);
    fmt::format_context context{fmt::appender(out), fmt::format_args()};
    formatter.format(value, context);
  } else {
    Scratch field;
    field.append(std::string_view("{:"));
    field.append(options);
    fmt::vformat_to(fmt::appender(out), {field.data(), field.size()}, fmt::make_format_args(value));
  }
}

template <class T>
bool AcceptsOptions(std::string_view options) {
  fmt::format_parse_context context(options);
  return fmt::formatter<T>().parse(context) == context.end() - 1;
}

/// Keeps a prepared argument alive for the call.
template <class T>
struct HeldArgument {
  using Value = std::remove_cvref_t<Prepared<T>>;

  STILLFRAME_ALWAYS_INLINE explicit HeldArgument(const T& argument,
                                                 std::string_view field = {}) noexcept
      : value(Prepare(argument)), name(field) {}

  [[nodiscard]] STILLFRAME_ALWAYS_INLINE PatternArgument Erase() const noexcept {
    constexpr bool kDirect = IntegerArgument<Value> || DoubleArgument<Value> || TextArgument<Value>;
    PatternArgument erased{
        kKindOf<Value>, name, std::addressof(value), FormatErased<Value>, nullptr, kDirect, {}};
    if constexpr (IntegerArgument<Value>) erased.integer = static_cast<std::uint64_t>(+value);
    if constexpr (DoubleArgument<Value>) erased.real = static_cast<double>(value);
    if constexpr (kKindOf<Value> == ArgumentKind::kCustom && HasFormatter<Value>) {
      erased.accepts = AcceptsOptions<Value>;
    }
    return erased;
  }

  Prepared<T> value;
  std::string_view name;
};

template <class T>
struct HeldArgument<NamedArgument<T>> : HeldArgument<T> {
  explicit HeldArgument(const NamedArgument<T>& named) noexcept
      : HeldArgument<T>(named.value, named.name) {}
};

/// Fills `out` with the formatted text, or with the pattern itself if that is bad.
STILLFRAME_API PatternResult RenderErased(Scratch& out, std::string_view pattern,
                                          std::span<const PatternArgument> arguments);

template <class... Args>
PatternResult RenderPattern(Scratch& out, TextView pattern, const HeldArgument<Args>&... held) {
  const PatternArgument arguments[] = {held.Erase()..., {}};
  return RenderErased(out, pattern.View(), {arguments, sizeof...(Args)});
}

}  // namespace detail

/// Says what SetPattern would say of `pattern` with arguments like `samples`: use it to check a
/// string table when it is loaded.
template <class... Args>
[[nodiscard]] PatternResult ValidatePattern(TextView pattern, const Args&... samples) {
  detail::Scratch unused;
  return detail::RenderPattern(unused, pattern, detail::HeldArgument<Args>(samples)...);
}

}  // namespace stillframe
