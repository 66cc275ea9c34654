#pragma once

#include <optional>
#include <string>

namespace tacet {

/// The secret in a key file, without the BOM and white space that editors add. Nothing if the path is not
/// a readable regular file of at most 4 KiB; `errno` is then ENOENT only if it does not exist.
std::optional<std::string> readSecretFile(const std::string& path);

}  // namespace tacet
