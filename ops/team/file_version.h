#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace tacet {

/// Differs once a file has been replaced, has grown, or was written at a later tick of the clock.
using FileVersion = std::array<std::int64_t, 4>;

/// One system call. Nothing if it fails.
std::optional<FileVersion> versionOfFile(const std::string& path);

}  // namespace tacet
