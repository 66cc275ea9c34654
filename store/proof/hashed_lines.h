#pragma once

// Without SHA instructions, hashing is most of `verify`'s time. A log's lines are hashed apart from
// each other, so sixteen can share the vector registers, which OpenSSL has no call for. Processors with SHA
// instructions, and those without AVX2, go through OpenSSL.

#include <functional>

#include "store/line_reader.h"
#include "store/sha256.h"

namespace tacet {

using HashedLineVisitor = std::function<void(std::string_view line, const Hash& leaf)>;

enum class Hashing : std::uint8_t { Plain, Avx2, Avx512 };
bool isSupported(Hashing hashing);
Hashing fastestHashing();

/// Visits the lines that start from offset `from` and before `to`, each with its `leafHash`.
void forEachHashedLine(const LineReader& lines, std::int64_t from, std::int64_t to,
                       const HashedLineVisitor& visit, Hashing hashing = fastestHashing());

}  // namespace tacet
