#pragma once

// A transcript's text as a person should see it.

#include <string>
#include <string_view>

namespace tacet {

/// Without terminal escapes, control characters and the harness's markup. Lines end in LF, and a tab is
/// spaces.
std::string plainText(std::string_view text);

/// Its first line that is not blank, cut to about `width` characters around the byte at `focus`.
std::string excerpt(std::string_view text, std::size_t width, std::size_t focus = 0);

}  // namespace tacet
