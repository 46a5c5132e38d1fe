// What the stages of the pipeline hand to each other. Lengths are in pixels, and y points down.
#pragma once

#include <array>
#include <cstdint>

namespace text_pipeline {

enum Font : std::uint8_t { kLatin, kKorean, kArabic, kFontCount };

struct FontSet {
  std::array<const char*, kFontCount> files = {LATIN_FONT, KOREAN_FONT, ARABIC_FONT};
  int pixel_size = 16;
};

struct Glyph {
  std::uint32_t id;    ///< In its font.
  std::uint32_t byte;  ///< Where its letter starts in the text.
  float x, y;          ///< From the left end of the baseline.
  Font font;
};

struct Quad {
  float x0, y0, x1, y1;  ///< From the left end of the baseline.
  float u0, v0, u1, v1;  ///< In the atlas, from 0 to 1.
  std::uint32_t color;   ///< 0xAABBGGRR, as Dear ImGui has it.
};

}  // namespace text_pipeline
