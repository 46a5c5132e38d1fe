#include <stillframe/text/shared_text.h>

#include <new>

namespace stillframe {

SharedText::SharedText(std::string_view text) {
  if (text.empty()) return;
  block_ = new (::operator new(sizeof(Block) + text.size() + 1)) Block{1, text.size()};
  char* chars = reinterpret_cast<char*>(block_ + 1);
  chars[text.copy(chars, text.size())] = '\0';
}

void SharedText::Release() noexcept {
  // Acquire and release: every other owner's reads come before the free.
  if (block_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) ::operator delete(block_);
}

}  // namespace stillframe
