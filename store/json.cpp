#include "store/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "store/json_writer.h"

namespace tacet {
namespace {

/// The code unit of a `\uXXXX` escape at the start of `text`, or 0.
unsigned escapedUnit(std::string_view text) {
  unsigned unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return 0;
  return std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr == text.data() + 6 ? unit : 0;
}

/// Given a string's opening quote, returns its closing one. Clients cut text in the middle of an emoji and
/// the library refuses the half that is left, so that escape is overwritten on the way.
std::size_t repairString(std::string& text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] != '\\') continue;
    const auto rest = std::string_view(text).substr(at);
    const unsigned kind = escapedUnit(rest) & 0xfc00;
    if (kind == 0xd800 && (escapedUnit(rest.substr(6)) & 0xfc00) == 0xdc00) {
      at += 6;
    } else if (kind == 0xd800 || kind == 0xdc00) {
      text.replace(at + 2, 4, "fffd");
    }
    ++at;
  }
  return at;
}

/// Applies the limits before the library allocates anything.
void prepare(std::string& text) {
  std::size_t depth = 0;
  std::size_t values = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') at = repairString(text, at);
    if (c == ',' || c == '[' || c == '{') ++values;
    if (c == '[' || c == '{') ++depth;
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if (depth > kMaxJsonDepth) {
      throw JsonError(JsonError::Cause::TooDeep, "nested deeper than " + std::to_string(kMaxJsonDepth));
    }
    if (values > kMaxJsonValues) {
      throw JsonError(JsonError::Cause::TooManyValues, "over " + std::to_string(kMaxJsonValues) + " values");
    }
  }
}

/// UTF-8 sorts as UTF-16 does, except that U+E000 to U+FFFF (lead bytes EE, EF) follow the other planes.
bool utf16Less(std::string_view a, std::string_view b) {
  const auto rank = [](unsigned char byte) { return byte == 0xee || byte == 0xef ? byte + 0x10 : byte; };
  return std::ranges::lexicographical_compare(a, b, {}, rank, rank);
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
  } else if (const auto text = value.string()) {
    out.value(*text);
  } else if (const auto number = value.number()) {
    out.value(*number);
  } else {
    out.value(value.boolean());
  }
  if (sink != nullptr && out.text().size() > 65536) sink->add(out.take());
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
  prepare(text);
  try {
    root_ = std::make_shared<const nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::parse_error& error) {
    throw JsonError(JsonError::Cause::Syntax, "not valid UTF-8 JSON at byte " + std::to_string(error.byte));
  } catch (const nlohmann::json::out_of_range&) {
    throw JsonError(JsonError::Cause::Syntax, "not valid JSON: a number is out of range");
  }
}

std::optional<JsonDocument> JsonDocument::tryParse(std::string text) {
  try {
    return JsonDocument(std::move(text));
  } catch (const JsonError&) {
    return std::nullopt;
  }
}

}  // namespace tacet
