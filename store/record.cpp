#include "store/record.h"

namespace tacet {

Body::Body() = default;
Body::Body(const Body& other) = default;
Body::Body(Body&& other) noexcept = default;
Body& Body::operator=(const Body& other) = default;
Body& Body::operator=(Body&& other) noexcept = default;
Body::~Body() = default;

const Recovered* Record::recovered() const {
  return std::visit(
      [](const auto& typed) -> const Recovered* {
        if constexpr (requires { typed.recovered; }) {
          if (typed.recovered) return &*typed.recovered;
        }
        return nullptr;
      },
      body);
}

}  // namespace tacet
