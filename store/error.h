#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tacet {

/// The one way an operation fails. The text names the operation, the cause and, where there is one, the
/// next step. It never quotes a payload or a secret.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Failed,  ///< The work could not be done: `tacet` exits 1.
    Usage,   ///< The arguments or settings are wrong: `tacet` exits 2.
  };

  explicit Error(const std::string& message, Kind kind = Kind::Failed)
      : std::runtime_error(message), kind_(kind) {}

  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace tacet
