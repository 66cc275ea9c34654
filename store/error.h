#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace tacet {

/// The one way an operation fails. The text names the operation, the cause and, where there is one, the
/// next step. It never quotes a payload or a secret.
class Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    Failed,  ///< The work could not be done: `tacet` exits 1.
    Usage,   ///< The arguments or settings are wrong: `tacet` exits 2.
  };

  /// Why work of the kind `Failed` could not be done.
  enum class Failure : std::uint8_t {
    Other,
    Io,      ///< The system refused a read, a write or a lock. What is stored may be whole, so try again.
    Damage,  ///< What is stored is altered, malformed or gone. Trying again will not help.
  };

  explicit Error(const std::string& message, Kind kind = Kind::Failed)
      : std::runtime_error(message), kind_(kind) {}
  Error(const std::string& message, Failure failure) : std::runtime_error(message), failure_(failure) {}

  Kind kind() const { return kind_; }
  Failure failure() const { return failure_; }

 private:
  Kind kind_ = Kind::Failed;
  Failure failure_ = Failure::Other;
};

/// For work whose failure must not hold up the rest. Returns whether it was done, and otherwise adds to
/// `problems`.
inline bool attempted(std::vector<std::string>& problems, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    problems.emplace_back(error.what());
    return false;
  }
}

}  // namespace tacet
