#include <stillframe/alloc_tracker.h>
#include <stillframe/alloc_tracker/doctest.h>
#include <stillframe/alloc_tracker/imgui.h>

#include <cstdlib>
#include <string>

#include "test_screen.h"

using namespace stillframe;

namespace {

bool Has(const std::string& text, const std::string& part) {
  const IgnoreAllocScope ignore;
  return text.find(part) != std::string::npos;
}

// A macro, so that each use is a site of its own.
#define ALLOCATE(bytes)                        \
  do {                                         \
    void* volatile block = std::malloc(bytes); \
    std::free(block);                          \
  } while (false)

constexpr int kLeakyLine = __LINE__ + 2;
void Leaky(std::size_t bytes) {
  if (bytes > 0) ALLOCATE(bytes);
}

/// Ends a frame that has these bytes, and nothing of the test's own.
void Frame(FrameTracker& frames, std::size_t bytes, std::string_view zone_name = "inventory") {
  const AllocZone zone(zone_name);
  Leaky(bytes);
  frames.EndFrame();
}

void DrawFrame(const FrameTracker& frames, bool* open = nullptr) {
  ImGui::NewFrame();
  DrawAllocOverlay(frames, open);
  ImGui::Render();
}

float HeightOf(const TestScreen& screen, ImU32 color) {
  // The last quad of a colour is the newest such bar, as the verdict's letters come first.
  for (int i = screen.vertices.Size - 1; i > 0; --i) {
    if (screen.vertices[i].col == color)
      return screen.vertices[i].pos.y - screen.vertices[i - 3].pos.y;
  }
  return 0;
}

}  // namespace

TEST_CASE("an allocation shows in the next frame, by zone, file and line") {
  TestScreen screen;
  FrameTracker frames({.warmup_frames = 1});
  const std::string empty = screen.Read(frames);
  Frame(frames, 500);
  const std::string warming = screen.Read(frames);
  Frame(frames, 0);
  const std::string clean = screen.Read(frames);
  Frame(frames, 72);
  const std::string over = screen.Read(frames);

  CHECK(Has(empty, "No frame in the history"));
  CHECK(Has(warming, "Warming up 500 B in 1 allocation"));
  CHECK(Has(clean, "Clean 0 B in 0 allocations"));
  CHECK_FALSE(Has(clean, "inventory"));
  CHECK_FALSE(Has(clean, "overlay_test.cpp"));
  INFO(over);
  CHECK(Has(over, "Over budget 72 B in 1 allocation"));
  CHECK(Has(over, "Budget: 0 B 1 of 3 frames over"));
  CHECK(Has(over, "inventory 72 B in 1 allocation"));
  CHECK(Has(over, "overlay_test.cpp:" + std::to_string(kLeakyLine) + " 72 B in 1 allocation"));
  CHECK(Has(over, "Leaky"));
}

TEST_CASE("a site stays as long as its frame is in the graph") {
  TestScreen screen;
  FrameTracker frames({.warmup_frames = 0});
  Frame(frames, 72);
  for (int frame = 1; frame < 180; ++frame) Frame(frames, 0);
  const std::string last = screen.Read(frames);
  Frame(frames, 0);
  const std::string gone = screen.Read(frames);
  CHECK(Has(last, "overlay_test.cpp"));
  CHECK_FALSE(Has(gone, "overlay_test.cpp"));
  CHECK(Has(gone, "0 of 180 frames over"));
}

TEST_CASE("bars are in proportion to their bytes, and coloured by the budget") {
  TestScreen screen;
  FrameTracker frames(
      {.warmup_frames = 1, .budget_bytes = 20480, .call_sites = false, .budget_allocations = 5});
  for (const std::size_t bytes : {9'000'000U, 0U, 30000U, 10000U}) {
    Leaky(bytes);
    frames.EndFrame();
  }
  const std::string text = screen.Read(frames);
  CHECK(Has(text, "Within budget"));
  CHECK(Has(text, "Peak bytes per frame 29.3 KiB"));
  CHECK(Has(text, "Budget: 20.0 KiB, count 5 1 of 4 frames over"));
  const float stub = HeightOf(screen, detail::overlay::kGood);
  CHECK(stub > 0);
  CHECK(HeightOf(screen, detail::overlay::kBad) - stub ==
        doctest::Approx(3 * (HeightOf(screen, detail::overlay::kNotable) - stub)));
}

TEST_CASE("it tells of ignored modules, no budget, and sites that are not recorded") {
  TestScreen screen;
  SUBCASE("ignored") {
    FrameTracker frames({.warmup_frames = 0, .ignore_modules = {"overlay_test"}});
    Frame(frames, 72);
    const std::string text = screen.Read(frames);
    CHECK(Has(text, "Clean 0 B"));
    CHECK(Has(text, "Ignored modules 72 B in 1 allocation"));
  }
  SUBCASE("no sites") {
    FrameTracker frames({.warmup_frames = 0, .budget_bytes = kNoBudget, .call_sites = false});
    Frame(frames, 72);
    const std::string text = screen.Read(frames);
    CHECK(Has(text, "Budget: any size"));
    CHECK(Has(text, "Not recorded"));
    CHECK_FALSE(Has(text, "Ignored"));
  }
}

TEST_CASE("a zone's name stays text, on one line, and is cut between code points") {
  TestScreen screen;
  FrameTracker frames({.warmup_frames = 0});
  Frame(frames, 8, "100%s %n##id\nnext");
  Frame(frames, 8, "가가가가가가가가가가가가가가가가가가가가");
  CHECK(Has(screen.Read(frames), "100%s %n##id?next 8 B"));
  CHECK(Has(screen.Read(frames, 240), "가... 8 B"));
  CHECK(Has(screen.Read(frames, 1), "8 B"));
}

TEST_CASE("once warm it allocates nothing, also as it goes from empty to full") {
  TestScreen screen;
  const std::string long_names[] = {std::string(63, 'a'), std::string(63, 'b'),
                                    std::string(63, 'c'), std::string(63, 'd'),
                                    std::string(63, 'e')};
  FrameTracker frames({.warmup_frames = 0});
  const auto draw = [&] {
    ImGui::SetNextWindowSize({1500, 800});
    DrawFrame(frames);
  };
  CHECK(MeasureAllocations(draw).allocations > 0);
  for (int frame = 0; frame < 2; ++frame) draw();
  const int empty_vertices = ImGui::GetDrawData()->TotalVtxCount;

  for (std::size_t frame = 0; frame < 200; ++frame) {
    Frame(frames, 1 + frame * frame * 50, long_names[frame % 5]);
    ALLOCATE(100);
    ALLOCATE(200);
    ALLOCATE(300);
    ALLOCATE(400);
    CHECK_NO_ALLOC(draw());
  }
  CHECK(ImGui::GetDrawData()->TotalVtxCount > 4 * empty_vertices);
}

TEST_CASE("a closed overlay draws nothing") {
  TestScreen screen;
  const FrameTracker frames;
  for (bool open : {true, false}) {
    for (int frame = 0; frame < 3; ++frame) DrawFrame(frames, &open);
    CHECK((ImGui::GetDrawData()->TotalVtxCount > 0) == open);
  }
}

TEST_CASE("the manual's loop is clean") {
  TestScreen screen;
  int frames_left = 30;
  const auto Running = [&] { return frames_left-- > 0; };
  const auto DrawGame = [] {};

  stillframe::FrameTracker frames({.ignore_drivers = true});
  while (Running()) {
    ImGui::NewFrame();
    DrawGame();
    stillframe::DrawAllocOverlay(frames);
    ImGui::Render();
    frames.EndFrame();
  }

  const FrameSummary summary = frames.Summary();
  CHECK(summary.frames == 20);
  CHECK(summary.allocations == 0);
}
