// A shop list in Latin, Korean and Arabic whose prices all change in every frame. It prints what a
// frame takes, draws the top of the list into a PNG file, and fails if a steady frame allocates.
//
//   shop_list [--serial] [IMAGE]
#include <png.h>
#include <stillframe/alloc_tracker/scopes.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <vector>

#include "text_pipeline/pipeline.h"

namespace {

using namespace std::chrono_literals;
using text_pipeline::Glyph;
using text_pipeline::Quad;
using text_pipeline::Row;

constexpr std::size_t kRows = 300;
constexpr std::size_t kBrokenRow = 7;

constexpr std::array kOffers = {"Officer's fine saber: {} gold",    "강철 장검: {} 골드",
                                "سيف من الفولاذ: {} قطعة ذهبية",    "Élixir of the fjords: {} gold",
                                "체력 회복 물약 (HP): {} 골드",     "درع الفارس Mk II بسعر {} فقط",
                                "Map of القاهرة and 서울: {} gold", "마법사의 지팡이: {} 골드",
                                "جرعة الشفاء (خصم 15%): {}"};

void SetPrices(std::span<Row> rows, std::size_t frame) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].label.SetPattern(kOffers[i % kOffers.size()], 1000 + (i * 137 + frame) % 9000);
  }
}

/// Draws as a GPU would: each quad's part of the atlas, in its colour, over the background.
class Canvas {
 public:
  static constexpr std::size_t kWidth = 520, kHeight = 560, kMargin = 16;

  void Draw(const Quad& quad, float left, float baseline, const text_pipeline::GlyphAtlas& atlas) {
    const auto whole = [](float value) { return static_cast<std::size_t>(std::lround(value)); };
    const auto side = static_cast<float>(atlas.Side());
    for (std::size_t dy = 0; dy < whole(quad.y1 - quad.y0); ++dy) {
      for (std::size_t dx = 0; dx < whole(quad.x1 - quad.x0); ++dx) {
        const std::size_t texel =
            (whole(quad.v0 * side) + dy) * atlas.Side() + whole(quad.u0 * side) + dx;
        Blend(whole(left + quad.x0) + dx, whole(baseline + quad.y0) + dy, quad.color,
              atlas.Pixels()[texel]);
      }
    }
  }

  [[nodiscard]] bool Write(const char* path) const {
    png_image image = {};
    image.version = PNG_IMAGE_VERSION;
    image.width = kWidth;
    image.height = kHeight;
    image.format = PNG_FORMAT_RGB;
    if (png_image_write_to_file(&image, path, 0, pixels_.data(), 0, nullptr) != 0) return true;
    std::fprintf(stderr, "can't write %s: %s\n", path, image.message);
    return false;
  }

 private:
  void Blend(std::size_t x, std::size_t y, std::uint32_t color, std::uint32_t coverage) {
    if (x >= kWidth || y >= kHeight) return;
    for (std::size_t channel = 0; channel < 3; ++channel, color >>= 8) {
      std::uint8_t& pixel = pixels_[(y * kWidth + x) * 3 + channel];
      pixel =
          static_cast<std::uint8_t>(((color & 0xFF) * coverage + pixel * (255 - coverage)) / 255);
    }
  }

  std::vector<std::uint8_t> pixels_ = std::vector<std::uint8_t>(kWidth * kHeight * 3, 28);
};

bool WriteImage(const char* path, std::span<const Row> rows,
                const text_pipeline::GlyphAtlas& atlas) {
  Canvas canvas;
  float baseline = Canvas::kMargin + atlas.Ascent();
  for (const Row& row : rows.first(18)) {
    const float right_aligned = std::round(Canvas::kWidth - Canvas::kMargin - row.width);
    const float left = row.right_to_left ? right_aligned : Canvas::kMargin;
    for (const Quad& quad : row.quads) canvas.Draw(quad, left, baseline, atlas);
    baseline += atlas.LineHeight() + 6;
  }
  return canvas.Write(path);
}

}  // namespace

int main(int argc, char** argv) {
  bool serial = false;
  const char* image = "shop_list.png";
  for (const char* argument : std::span(argv + 1, argv + argc)) {
    if (std::string_view(argument) == "--serial") {
      serial = true;
    } else if (argument[0] != '-') {
      image = argument;
    } else {
      std::fputs("usage: shop_list [--serial] [IMAGE]\n", stderr);
      return 2;
    }
  }

  std::vector<Row> rows(kRows);
  bool broken = false;
  const auto gild_digits = [&](std::size_t row, const Glyph& glyph, Quad& quad) {
    if (broken && row == kBrokenRow)
      throw std::runtime_error("this row's effect is broken on purpose");
    const char letter = rows[row].label.View()[glyph.byte];
    if (letter >= '0' && letter <= '9') quad.color = 0xFF40C8FF;
  };
  stillframe::WorkerPool workers({.parallel = !serial});
  text_pipeline::Pipeline pipeline(workers, gild_digits, {.pixel_size = 20});
  SetPrices(rows, 0);
  pipeline.WarmUp(rows);
  text_pipeline::UpdateReport report = pipeline.Update(rows);

  std::array<double, 60> microseconds = {};
  const stillframe::AllocCounts steady = stillframe::MeasureAllocations([&] {
    for (std::size_t frame = 0; frame < microseconds.size(); ++frame) {
      std::this_thread::sleep_for(4ms);
      SetPrices(rows, frame + 1);
      const auto start = std::chrono::steady_clock::now();
      report = pipeline.Update(rows);
      microseconds[frame] =
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
              .count();
    }
  });
  std::sort(microseconds.begin(), microseconds.end());
  std::printf(
      "%zu rows a frame (%s): median %.0f us, worst %.0f us, %llu allocations in %zu frames\n",
      report.updated, ToString(report.shaping), microseconds[microseconds.size() / 2],
      microseconds.back(), static_cast<unsigned long long>(steady.allocations),
      microseconds.size());

  broken = true;
  SetPrices(rows, 100);
  report = pipeline.Update(rows);
  std::printf(
      "with a callback that throws: %zu rows updated, and %zu still dirty at its old price\n",
      report.updated, report.failed);

  if (!WriteImage(image, rows, pipeline.Atlas())) return 1;
  std::printf("wrote %s\n", image);
  return steady.allocations == 0 ? 0 : 1;
}
