#include "text_pipeline/glyph_atlas.h"

#include <ft2build.h>
#include FT_FREETYPE_H

#include <algorithm>
#include <stdexcept>
#include <string>

namespace text_pipeline {

void GlyphAtlas::CloseLibrary::operator()(FT_Library library) const { FT_Done_FreeType(library); }

GlyphAtlas::GlyphAtlas(const FontSet& fonts, std::uint16_t side)
    : side_(side), pixels_(side_ * side_) {
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) throw std::runtime_error("can't start FreeType");
  library_.reset(library);
  for (std::size_t font = 0; font < kFontCount; ++font) {
    if (FT_New_Face(library, fonts.files[font], 0, &faces_[font]) != 0 ||
        FT_Set_Pixel_Sizes(faces_[font], 0, static_cast<FT_UInt>(fonts.pixel_size)) != 0) {
      throw std::runtime_error(std::string("can't read ") + fonts.files[font]);
    }
    entries_[font].resize(static_cast<std::size_t>(faces_[font]->num_glyphs));
  }
}

void GlyphAtlas::Add(const Glyph& glyph) {
  Entry& entry = entries_[glyph.font].at(glyph.id);
  if (entry.state != Entry::kNew) return;
  entry.state = Entry::kUnavailable;

  // Light hinting leaves the widths as HarfBuzz measured them.
  FT_Face face = faces_[glyph.font];
  if (FT_Load_Glyph(face, glyph.id, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP | FT_LOAD_TARGET_LIGHT) != 0)
    return;
  const FT_Bitmap& bitmap = face->glyph->bitmap;
  entry.left = static_cast<std::int16_t>(face->glyph->bitmap_left);
  entry.top = static_cast<std::int16_t>(-face->glyph->bitmap_top);
  entry.width = static_cast<std::uint16_t>(bitmap.width);
  entry.height = static_cast<std::uint16_t>(bitmap.rows);
  if (!Place(entry)) return;
  for (std::size_t row = 0; row < entry.height; ++row) {
    std::copy_n(bitmap.buffer + static_cast<std::ptrdiff_t>(row) * bitmap.pitch, entry.width,
                pixels_.data() + (entry.y + row) * side_ + entry.x);
  }
  entry.state = Entry::kReady;
  ++version_;
}

bool GlyphAtlas::Place(Entry& entry) {
  // The gap keeps a filtering sampler from reading a neighbour.
  constexpr std::size_t kGap = 1;
  if (shelf_x_ + entry.width > side_) {
    shelf_x_ = 0;
    shelf_top_ = shelf_bottom_;
  }
  if (entry.width > side_ || shelf_top_ + entry.height > side_) return false;
  entry.x = static_cast<std::uint16_t>(shelf_x_);
  entry.y = static_cast<std::uint16_t>(shelf_top_);
  shelf_x_ += entry.width + kGap;
  shelf_bottom_ = std::max(shelf_bottom_, shelf_top_ + entry.height + kGap);
  return true;
}

float GlyphAtlas::Ascent() const {
  return static_cast<float>(faces_[kLatin]->size->metrics.ascender) / 64;
}

float GlyphAtlas::LineHeight() const {
  return static_cast<float>(faces_[kLatin]->size->metrics.height) / 64;
}

}  // namespace text_pipeline
