#pragma once

// The few calls that differ between Linux and macOS.

#include <spawn.h>
#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace tacet {

/// Waits until the descriptor's data is on stable storage. Returns -1 and sets `errno` on failure.
int syncToDisk(int fd);

/// The running program's absolute path, with symbolic links resolved.
std::string executablePath();

/// Differs each time that the system has started. Empty if it will not say.
std::string bootId();

/// At most 256 bytes from the kernel's generator.
void fillRandom(std::span<std::uint8_t> bytes);

/// Keeps descriptors from `first` up out of a child. Returns a spawn flag that must be set with it.
int closeOthersOnSpawn(posix_spawn_file_actions_t& actions, int first);

std::int64_t modifiedNanoseconds(const struct stat& status);
std::int64_t changedNanoseconds(const struct stat& status);

}  // namespace tacet
