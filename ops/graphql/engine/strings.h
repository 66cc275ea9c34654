#pragma once

// Strings on their way in and out.

#include <string>
#include <string_view>

namespace tacet::graphql {

/// The value of a string token, given with its quotes. Throws `QueryError` at `offset` for a wrong escape.
std::string stringValue(std::string_view token, std::size_t offset);

/// `text` as JSON. Bytes that are not UTF-8 become U+FFFD, and what a terminal would obey is escaped.
std::string jsonText(std::string_view text);

}  // namespace tacet::graphql
