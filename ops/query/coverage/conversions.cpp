#include "ops/query/coverage/conversions.h"

#include "config/text.h"

namespace tacet {
namespace {

constexpr std::size_t kMaxPointerBytes = 1024;

std::optional<Hash> pointedAt(std::string_view blob) {
  constexpr std::string_view kOid = "oid sha256:";
  if (blob.size() > kMaxPointerBytes || !blob.starts_with("version https://git-lfs.github.com/spec/"))
    return std::nullopt;
  for (const std::string_view line : split(blob, '\n')) {
    if (line.starts_with(kOid)) return Hash::parse(line.substr(kOid.size()));
  }
  return std::nullopt;
}

}  // namespace

UnconvertedForms unconvertedForms(const Git& git, const std::string& blob) {
  Sha256 crlf;
  std::string start;
  char previous = 0;
  git.run({"cat-file", "blob", blob}, "", [&](std::string_view chunk) {
    if (start.size() <= kMaxPointerBytes) start += chunk.substr(0, kMaxPointerBytes + 1);
    std::string converted;
    for (const char byte : chunk) {
      if (byte == '\n' && previous != '\r') converted += '\r';
      converted += previous = byte;
    }
    crlf.add(converted);
  });
  return {crlf.finish(), pointedAt(start)};
}

bool normalisesLineEnds(const Git& git, const std::string& path) {
  std::vector<std::string> items;  // For each attribute: the path, its name and its value.
  git.runForItems({"check-attr", "-z", "text", "eol", "--", path},
                  [&items](std::string_view item) { items.emplace_back(item); });
  if (items.at(2) != "unspecified") return items[2] != "unset";
  if (items.at(5) == "lf" || items[5] == "crlf") return true;
  return gitAnswer(git, {"config", "--type=bool-or-str", "core.autocrlf"}).value_or("false") != "false";
}

bool wouldBeStoredAs(const Git& git, const std::string& path, const std::string& blob) {
  return gitAnswer(git, {"hash-object", "--", path}) == blob;
}

}  // namespace tacet
