#include "config/version.h"

namespace tacet {

std::string_view version() {
  return TACET_VERSION;
}

}  // namespace tacet
