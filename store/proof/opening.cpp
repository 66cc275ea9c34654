#include "store/proof/opening.h"

#include "config/text.h"
#include "store/json.h"

namespace tacet {
namespace {

std::optional<Digest> digestIn(const JsonDocument& record, PrivateField field) {
  return Digest::parse(record["data"][nameOf(field)].text());
}

std::string_view withoutLineEnd(std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(text.ends_with("\r\n") ? 2 : 1);
  return text;
}

std::string withUnixLineEnds(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n' && result.ends_with('\r')) result.pop_back();
    result += c;
  }
  return result;
}

}  // namespace

bool Opening::opens(std::string_view line) const {
  const auto record = JsonDocument::tryParse(std::string(line));
  return record && (*record)["seq"].integer() == seq && digestIn(*record, field) == digestUnder(key, sha256);
}

std::vector<PrivateField> privateFieldsOf(std::string_view line) {
  const JsonDocument record{std::string(line)};
  std::vector<PrivateField> fields;
  for (const std::string_view name : kNames<PrivateField>) {
    const PrivateField field = *enumNamed<PrivateField>(name);
    if (digestIn(record, field)) fields.push_back(field);
  }
  return fields;
}

std::vector<Reading> readingsOf(std::string_view text) {
  const std::string plain = withUnixLineEnds(withoutBom(text));
  std::vector<Reading> readings{
      {"byte for byte", sha256(text)},
      {"without its last line end", sha256(withoutLineEnd(text))},
      {"without a BOM or CRLF", sha256(plain)},
      {"without a BOM, CRLF or its last line end", sha256(withoutLineEnd(plain))},
      {"without a BOM, CRLF or white space at either end", sha256(trimmed(plain))},
  };
  if (const auto json = JsonDocument::tryParse(std::string(text)))
    readings.push_back({"as JSON", json->root().contentHash()});
  return readings;
}

std::optional<Opening> openField(std::string_view line, PrivateField field, const SessionKey& key,
                                 const Hash& sha256) {
  const JsonDocument record{std::string(line)};
  const std::string_view context = record["data"]["toolCallId"].string().value_or(record["at"].text());
  const Opening opening{record["seq"].integer().value_or(0), field,
                        key.fieldKey(nameOf(field), context, sha256), sha256};
  return opening.opens(line) ? std::optional(opening) : std::nullopt;
}

}  // namespace tacet
