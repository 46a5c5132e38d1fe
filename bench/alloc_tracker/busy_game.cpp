// Makes 2 million allocations from 100 call stacks of various depths.
// Usage: busy_game FRAMES DEPTH, where DEPTH calls lie between main and the scene.
#include <cstdlib>
#include <string>
#include <vector>

extern "C" void glfwSwapBuffers(void* window);

namespace {

void Keep(const void* block) { asm volatile("" : : "g"(block) : "memory"); }

[[gnu::noinline]] void DrawText(std::size_t size) { Keep(std::string(size + 16, 'x').data()); }
[[gnu::noinline]] void DrawShape(std::size_t size) { Keep(std::vector<float>(size + 1).data()); }

// The bits of `path` choose the calls, so each value has a stack of its own.
[[gnu::noinline]] void DrawWidget(std::size_t path, std::size_t size) {
  if (path < 4) {
    (path % 2 == 0 ? DrawText : DrawShape)(size);
    asm volatile("# leaf");
  } else if (path % 2 == 0) {
    DrawWidget(path / 2, size);
    asm volatile("# left");
  } else {
    DrawWidget(path / 2, size + 1);
    asm volatile("# right");
  }
}

[[gnu::noinline]] void DrawScene(long depth, std::size_t widgets) {
  if (depth > 0) {
    DrawScene(depth - 1, widgets);
  } else {
    for (std::size_t i = 0; i < widgets; ++i) DrawWidget(2 + i * 37 % 100, i % 64);
  }
  asm volatile("# not a tail call");
}

}  // namespace

int main(int argc, char** argv) {
  const long frames = argc == 3 ? std::atol(argv[1]) : 0;
  if (frames <= 0) return 2;
  for (long frame = 0; frame < frames; ++frame) {
    DrawScene(std::atol(argv[2]), static_cast<std::size_t>(2'000'000 / frames));
    glfwSwapBuffers(nullptr);
  }
}
