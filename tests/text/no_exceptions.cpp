// Built with -fno-exceptions, and linked ahead of the library. The linker then keeps this file's
// copy of each inline fmt function, which aborts where the library's would throw.
#include <stillframe/text.h>

#include "user_types.h"

int main() {
  const std::string plain = fmt::format(fmt::runtime("{:>3} {:.1f} {}"), 1, 2.0, "three");
  stillframe::Label label;
  for (const char* bad :
       {"{0", "}", "{9}", "{x}", "{0:s}", "{1:d}", "{0:{1}}", "{2:q}", "{2:.1}"}) {
    if (label.SetPattern(bad, 1, "text", stillframe::test::Gold{}).ok || label != bad) return 1;
  }
  label.SetFormat<"{:>3} {:.1f} {}">(1, 2.0, "three");
  return label == plain ? 0 : 1;
}
