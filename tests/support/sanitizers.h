#pragma once

#if defined(__has_feature)
#define STILLFRAME_TEST_HAS_FEATURE(name) __has_feature(name)
#else
#define STILLFRAME_TEST_HAS_FEATURE(name) 0
#endif

namespace stillframe::test {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    STILLFRAME_TEST_HAS_FEATURE(address_sanitizer) ||                \
    STILLFRAME_TEST_HAS_FEATURE(thread_sanitizer)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

}  // namespace stillframe::test
