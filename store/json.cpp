#include "store/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#define JSON_NO_IO
#include <rapidjson/reader.h>

#include <nlohmann/json.hpp>

#include "config/text.h"
#include "store/json_writer.h"

namespace tacet {
namespace {

constexpr std::size_t kHashedPiece = 32 << 10;

/// The code unit of a `\uXXXX` escape at the start of `text`, or 0.
unsigned escapedUnit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : 0;
}

/// Clients cut text in the middle of an emoji, and the parser refuses the half that is left.
void replaceLoneSurrogates(std::string& text) {
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    const auto rest = std::string_view(text).substr(at);
    const unsigned kind = escapedUnit(rest) & 0xfc00;
    if (kind == 0xd800 && (escapedUnit(rest.substr(6)) & 0xfc00) == 0xdc00) {
      at += 6;
    } else if (kind == 0xd800 || kind == 0xdc00) {
      text.replace(at + 2, 4, "fffd");
    }
  }
}

/// Builds the tree, within the limits, from RapidJSON's events. The tree's own library reads long strings
/// several times slower, and a payload can hold a whole file.
class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  explicit TreeBuilder(nlohmann::json& root) : next_(&root) {}

  bool Null() { return add(nullptr); }
  bool Bool(bool flag) { return add(flag); }
  bool String(const char* text, std::size_t size, bool /*copy*/) { return add(std::string(text, size)); }
  bool StartObject() { return open(nlohmann::json::object()); }
  bool StartArray() { return open(nlohmann::json::array()); }
  bool EndObject(std::size_t /*members*/) { return close(); }
  bool EndArray(std::size_t /*items*/) { return close(); }

  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    next_ = &(*open_.back())[std::string(text, size)];
    return true;
  }

  /// RapidJSON's own conversion is not always the nearest double, which RFC 8785 needs.
  bool RawNumber(const char* text, std::size_t size, bool /*copy*/) {
    const double number = std::strtod(std::string(text, size).c_str(), nullptr);
    return std::isfinite(number) && add(number);
  }

 private:
  bool add(nlohmann::json value) {
    if (++values_ > kMaxJsonValues) {
      throw JsonError(JsonError::Cause::TooManyValues, "over " + std::to_string(kMaxJsonValues) + " values");
    }
    if (!open_.empty() && open_.back()->is_array()) next_ = &open_.back()->emplace_back();
    *next_ = std::move(value);
    return true;
  }

  bool open(nlohmann::json container) {
    if (open_.size() == kMaxJsonDepth) {
      throw JsonError(JsonError::Cause::TooDeep, "nested deeper than " + std::to_string(kMaxJsonDepth));
    }
    add(std::move(container));
    open_.push_back(next_);
    return true;
  }

  bool close() {
    open_.pop_back();
    return true;
  }

  nlohmann::json* next_;
  std::vector<nlohmann::json*> open_;
  std::size_t values_ = 0;
};

/// UTF-8 sorts as UTF-16 does, except that U+E000 to U+FFFF (lead bytes EE, EF) follow the other planes.
bool utf16Less(std::string_view a, std::string_view b) {
  const auto rank = [](unsigned char byte) { return byte == 0xee || byte == 0xef ? byte + 0x10 : byte; };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
}

/// Hashes a string as JSON piece by piece, so that a large one is not copied whole.
void hashString(std::string_view text, Sha256& sink) {
  sink.add("\"");
  for (std::size_t at = 0; at < text.size(); at += kHashedPiece) {
    JsonWriter piece;
    piece.value(text.substr(at, kHashedPiece));
    sink.add(std::string_view(piece.text()).substr(1, piece.text().size() - 2));
  }
  sink.add("\"");
}

/// With a `sink`, the text is hashed as it grows instead of being kept.
void writeCanonical(Json value, JsonWriter& out, Sha256* sink) {
  if (value.isObject()) {
    auto members = value.members();
    std::ranges::sort(members, utf16Less, &std::pair<std::string_view, Json>::first);
    out.object([&] {
      for (const auto& member : members) writeCanonical(member.second, out.key(member.first), sink);
    });
  } else if (value.isArray()) {
    out.array(value.items(), [&](Json item) { writeCanonical(item, out, sink); });
  } else if (sink != nullptr && value.text().size() > kHashedPiece) {
    out.raw("");
    hashString(value.text(), sink->add(out.take()));
  } else if (const auto text = value.string()) {
    out.value(*text);
  } else if (const auto number = value.number()) {
    out.value(*number);
  } else {
    out.value(value.boolean());
  }
  if (sink != nullptr && out.text().size() > kHashedPiece) sink->add(out.take());
}

}  // namespace

Json Json::operator[](std::string_view key) const {
  if (!isObject()) return {};
  const auto found = value_->find(std::string(key));
  return found == value_->end() ? Json() : Json(&*found);
}

Json Json::at(std::size_t index) const {
  return isArray() && index < value_->size() ? Json(&(*value_)[index]) : Json();
}

Json Json::firstOf(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    if (const Json member = (*this)[key]; member.given()) return member;
  }
  return {};
}

bool Json::given() const {
  return present() && !value_->is_null();
}

bool Json::isObject() const {
  return present() && value_->is_object();
}

bool Json::isArray() const {
  return present() && value_->is_array();
}

std::optional<std::string_view> Json::string() const {
  if (!present() || !value_->is_string()) return std::nullopt;
  return value_->get_ref<const std::string&>();
}

std::optional<bool> Json::boolean() const {
  if (!present() || !value_->is_boolean()) return std::nullopt;
  return value_->get<bool>();
}

std::optional<double> Json::number() const {
  if (!present() || !value_->is_number()) return std::nullopt;
  return value_->get<double>();
}

std::optional<std::int64_t> Json::integer() const {
  const auto value = number();
  if (!value || std::abs(*value) >= 0x1p53) return std::nullopt;
  return std::llround(*value);
}

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  if (!isArray()) return result;
  result.reserve(value_->size());
  for (const auto& item : *value_) result.push_back(Json(&item));
  return result;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> result;
  if (!isObject()) return result;
  for (const auto& [key, value] : value_->get_ref<const nlohmann::json::object_t&>()) {
    result.emplace_back(key, Json(&value));
  }
  return result;
}

std::string Json::canonical() const {
  JsonWriter out;
  writeCanonical(*this, out, nullptr);
  return out.take();
}

Hash Json::contentHash() const {
  if (const auto text = string()) return sha256(*text);
  Sha256 hasher;
  JsonWriter out;
  writeCanonical(*this, out, &hasher);
  return hasher.add(out.text()).finish();
}

JsonDocument::JsonDocument(std::string text) {
  replaceLoneSurrogates(text);
  const std::size_t size = text.size();
  const std::size_t start = size - withoutBom(text).size();
  text.append(3, '\0');  // The parser reads the whole of a UTF-8 sequence before it finds it cut short.

  auto root = std::make_shared<nlohmann::json>();
  TreeBuilder builder(*root);
  rapidjson::InsituStringStream stream(&text[start]);
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseValidateEncodingFlag |
                              rapidjson::kParseNumbersAsStringsFlag;
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, builder);
  // To the parser, a zero byte is the end.
  const std::size_t end = start + (result.IsError() ? result.Offset() : stream.Tell());
  if (result.IsError() || end != size) {
    throw JsonError(JsonError::Cause::Syntax, "not valid UTF-8 JSON at byte " + std::to_string(end + 1));
  }
  root_ = std::move(root);
}

std::optional<JsonDocument> JsonDocument::tryParse(std::string text) {
  try {
    return JsonDocument(std::move(text));
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

}  // namespace tacet
