// One square texture of 8-bit coverage that holds every glyph drawn so far, packed in shelves.
//
// A FreeType face is for one thread, so glyphs are added between passes. Workers then only read.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "text_pipeline/glyph.h"

struct FT_LibraryRec_;
struct FT_FaceRec_;

namespace text_pipeline {

class GlyphAtlas {
 public:
  struct Entry {
    enum State : std::uint8_t { kNew, kReady, kUnavailable };
    State state = kNew;
    std::int16_t left = 0, top = 0;  ///< From the glyph's origin to its top left corner.
    std::uint16_t x = 0, y = 0, width = 0, height = 0;
  };

  /// Throws std::runtime_error if a font can't be read.
  GlyphAtlas(const FontSet& fonts, std::uint16_t side);

  /// Rasterizes the glyph if it is new. Only then may FreeType allocate.
  void Add(const Glyph& glyph);

  /// Unavailable if the atlas was full, or FreeType could not draw the glyph.
  [[nodiscard]] const Entry& Find(const Glyph& glyph) const {
    return entries_[glyph.font].at(glyph.id);
  }

  [[nodiscard]] std::size_t Side() const { return side_; }
  [[nodiscard]] std::span<const std::uint8_t> Pixels() const { return pixels_; }
  /// Rises when the pixels change, and should be uploaded again.
  [[nodiscard]] std::uint64_t Version() const { return version_; }

  /// From the top of a line to its baseline, and to the top of the next, in the Latin font.
  [[nodiscard]] float Ascent() const;
  [[nodiscard]] float LineHeight() const;

 private:
  struct CloseLibrary {
    void operator()(FT_LibraryRec_* library) const;
  };

  bool Place(Entry& entry);

  std::unique_ptr<FT_LibraryRec_, CloseLibrary> library_;
  std::array<FT_FaceRec_*, kFontCount> faces_ = {};     // the library owns them
  std::array<std::vector<Entry>, kFontCount> entries_;  // by glyph id
  std::size_t side_;
  std::vector<std::uint8_t> pixels_;
  std::uint64_t version_ = 0;
  std::size_t shelf_x_ = 0, shelf_top_ = 0, shelf_bottom_ = 0;
};

}  // namespace text_pipeline
