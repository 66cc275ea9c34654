#pragma once

// What someone may read whose email address a sign-in proxy vouches for.

#include <variant>

#include "ops/query/scope.h"

namespace tacet {

struct SignedIn {
  Scope scope;
  std::string description;  ///< For that person: who they are, and whose sessions they see.
};

struct SignInRefused {
  std::string_view code;
  std::string_view message;  ///< It names nobody, and no tenant.
};

/// By the roster as it is now. With `tenant`, only its rows count. Throws if the roster is damaged. Call it
/// outside any `ScopedReading`.
std::variant<SignedIn, SignInRefused> signIn(const Settings& server, std::string_view email,
                                             const std::optional<Identifier>& tenant);

}  // namespace tacet
