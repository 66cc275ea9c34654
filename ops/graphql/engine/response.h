#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/json_writer.h"

namespace tacet::graphql {

struct Response {
  /// Each as JSON. Beyond `kMaxErrors`, one more says that the rest are left out.
  std::vector<std::string> errors;
  /// As JSON. Nothing if the request was refused before it ran.
  std::optional<std::string> data;
  std::vector<std::string> warnings;
  /// Writes more members of `extensions`, if there are warnings.
  std::function<void(JsonWriter&)> extend;

  /// `offsets` are in `query`. `path` is JSON items, without brackets.
  void addError(std::string_view message, std::string_view query = {},
                const std::vector<std::size_t>& offsets = {}, std::string_view path = {});
  /// Warnings go in `extensions`.
  std::string json() const;
};

}  // namespace tacet::graphql
