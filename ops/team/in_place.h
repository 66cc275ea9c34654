#pragma once

// Changing a few bytes of a file, where replacing it would cost a new file and a write to the disk each time.

#include "store/file.h"

namespace tacet {

/// Unsynced. The file must not be open for appending.
void overwrite(const File& file, std::int64_t offset, std::string_view bytes);

/// Leaves the present time in a file that holds nothing else, unsynced.
void noteTimeIn(const std::string& path);

}  // namespace tacet
