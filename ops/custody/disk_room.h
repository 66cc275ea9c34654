#pragma once

#include <cstdint>
#include <string>

namespace tacet {

/// What a new session, a seal or an operator's act needs, with room to spare.
inline constexpr std::int64_t kWorkingRoomBytes = 64 << 10;

/// False if the folder's disk, its table of files or the user's quota is too full for a new file of that
/// size. It leaves nothing behind.
bool hasRoom(const std::string& folder, std::int64_t bytes);

}  // namespace tacet
