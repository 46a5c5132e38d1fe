// Writes the page that page_test.js checks: 2,000 frames, one spike, and names that look like
// markup.
#include <stillframe/alloc_tracker.h>

#include "support/keep.h"

void Spike();
[[gnu::noinline]] void EveryFrame() { stillframe::test::Keep(std::vector<char>(500)); }

int main(int /*argc*/, char** argv) {
  stillframe::FrameTracker frames({.budget_bytes = 1000});
  for (int frame = 0; frame < 2000; ++frame) {
    const stillframe::AllocZone zone("vector<Foo<\"</script>\">><!--<b>&amp;");
    EveryFrame();
    if (frame == 1234) Spike();
    frames.EndFrame();
  }
  return frames.WriteReport(argv[1]) ? 0 : 1;
}

// Names the file of what follows.
#line 1 "vector<Foo<'</script><img src=x>'>>"
[[gnu::noinline]] void Spike() { stillframe::test::Keep(std::vector<char>(70000)); }
