#pragma once

// What bounds the time, the memory and the stack that one request can take.

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace tacet::graphql {

inline constexpr std::size_t kMaxQueryBytes = 100'000;  ///< And as much again for its variables.
inline constexpr std::size_t kMaxNesting = 64;          ///< Of selections, fragments, values and types.
inline constexpr std::size_t kMaxDepth = 20;            ///< Of fields. Full introspection needs 15.
inline constexpr std::size_t kMaxSelections = 10'000;   ///< With every fragment written out.
inline constexpr std::size_t kMaxOperations = 100;
inline constexpr std::size_t kMaxErrors = 100;
inline constexpr std::size_t kMaxResponseBytes = 64 << 20;
inline constexpr std::int64_t kMaxCost = 5'000'000;
inline constexpr std::int64_t kBytesPerCost = 512;  ///< Of text that a resolver reads.

/// Ends the whole request, where an `Error` ends one field.
struct LimitReached : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The engine spends 1 on each selection and list item. Resolvers spend what their own work is worth.
class Budget {
 public:
  void spend(std::int64_t cost) {
    spent_ += cost;
    if (spent_ <= kMaxCost) return;
    throw LimitReached("the query costs more than " + std::to_string(kMaxCost) +
                       "; ask for fewer items or fields at a time");
  }

 private:
  std::int64_t spent_ = 0;
};

}  // namespace tacet::graphql
