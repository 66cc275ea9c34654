#pragma once

// JSON with comments, as some clients let their users write it.

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace tacet {

/// With spaces in their place, so that each position and line stays.
std::string withoutComments(std::string_view text);
/// Likewise. The text must hold no comments.
std::string withoutTrailingCommas(std::string_view text);

/// `text`, which must be valid, changed so that it holds `wanted`. What is the same keeps its spelling, and
/// every comment stays, even one whose member is gone.
std::string rewrittenJson(std::string_view text, const nlohmann::ordered_json& wanted);

}  // namespace tacet
