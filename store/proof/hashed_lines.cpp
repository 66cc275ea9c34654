#include "store/proof/hashed_lines.h"

namespace tacet {

void forEachHashedLine(const LineReader& lines, std::int64_t from, std::int64_t to,
                       const HashedLineVisitor& visit, Hashing /*hashing*/) {
  std::int64_t offset = from;
  lines.forwards(
      [&](std::string_view line) {
        if (offset >= to) return false;
        offset += std::ssize(line) + 1;
        visit(line, leafHash(line));
        return true;
      },
      from);
}

}  // namespace tacet
