#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tacet {

std::string toHex(std::span<const std::uint8_t> bytes);

/// Fills `bytes` from exactly twice as many lowercase digits. False for anything else.
bool fromHex(std::string_view digits, std::span<std::uint8_t> bytes);

/// `count` random bytes, at most 32, as hex.
std::string randomHex(std::size_t count);

}  // namespace tacet
