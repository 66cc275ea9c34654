#pragma once

#include <functional>

#include "store/line_reader.h"
#include "store/sha256.h"

namespace tacet {

using HashedLineVisitor = std::function<void(std::string_view line, const Hash& leaf)>;

/// Every hash is OpenSSL's, so only `Plain` is supported and the others mean the same. These three names stay
/// for programs that were written against 0.1.0.
enum class Hashing : std::uint8_t { Plain, Avx2, Avx512 };
inline bool isSupported(Hashing hashing) {
  return hashing == Hashing::Plain;
}
inline Hashing fastestHashing() {
  return Hashing::Plain;
}

/// Visits the lines that start from offset `from` and before `to`, each with its `leafHash`.
void forEachHashedLine(const LineReader& lines, std::int64_t from, std::int64_t to,
                       const HashedLineVisitor& visit, Hashing hashing = fastestHashing());

}  // namespace tacet
