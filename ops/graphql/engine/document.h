#pragma once

#include <map>

#include "ops/graphql/engine/syntax.h"

namespace tacet::graphql {

/// A query whose definitions have distinct names, and whose fragments all exist, are used, have no cycle and
/// stay within the limits when written out. So whoever walks it may follow every spread.
class Document {
 public:
  /// Throws `QueryError`.
  explicit Document(std::string_view text);

  const std::vector<Syntax>& operations() const { return operations_; }
  /// What a spread refers to, or an inline fragment itself.
  const Syntax& fragmentOf(const Syntax& selection) const;

 private:
  struct Walk;
  void measure(const Syntax& parent, Walk& walk, std::size_t depth) const;

  std::vector<Syntax> operations_;
  std::map<std::string, Syntax> fragments_;
};

}  // namespace tacet::graphql
