#include "ops/transcript/node.h"

#include <simdjson.h>

#include <bit>
#include <cmath>

#include "store/json.h"

namespace tacet {

namespace dom = simdjson::dom;
static_assert(NodeParser::kPadding >= simdjson::SIMDJSON_PADDING);

struct NodeAccess {
  static Node wrap(dom::element element) {
    Node node;
    node.element_ = std::bit_cast<decltype(node.element_)>(element);
    return node;
  }

  static Node wrap(simdjson::simdjson_result<dom::element> result) {
    return result.error() == simdjson::SUCCESS ? wrap(result.value_unsafe()) : Node();
  }

  template <class T>
  static std::optional<T> as(const Node& node) {
    if (node.element_[0] == 0) return std::nullopt;
    const auto element = std::bit_cast<dom::element>(node.element_);
    if constexpr (std::is_same_v<T, dom::element>) {
      return element;
    } else {
      T value{};
      return element.get(value) == simdjson::SUCCESS ? std::optional(value) : std::nullopt;
    }
  }
};

Node Node::operator[](std::string_view key) const {
  const auto object = NodeAccess::as<dom::object>(*this);
  return object ? NodeAccess::wrap(object->at_key(key)) : Node();
}

Node Node::at(std::size_t index) const {
  const auto array = NodeAccess::as<dom::array>(*this);
  return array ? NodeAccess::wrap(array->at(index)) : Node();
}

bool Node::given() const {
  const auto element = NodeAccess::as<dom::element>(*this);
  return element && !element->is_null();
}

bool Node::isObject() const {
  return NodeAccess::as<dom::object>(*this).has_value();
}

bool Node::isArray() const {
  return NodeAccess::as<dom::array>(*this).has_value();
}

bool Node::isString() const {
  return NodeAccess::as<std::string_view>(*this).has_value();
}

bool Node::isTrue() const {
  return NodeAccess::as<bool>(*this) == true;
}

bool Node::isFalse() const {
  return NodeAccess::as<bool>(*this) == false;
}

std::string_view Node::text() const {
  return NodeAccess::as<std::string_view>(*this).value_or("");
}

std::optional<double> Node::number() const {
  return NodeAccess::as<double>(*this);
}

std::optional<std::int64_t> Node::integer() const {
  const auto value = number();
  if (!value || std::abs(*value) >= 0x1p53) return std::nullopt;
  return std::llround(*value);
}

std::string Node::json() const {
  const auto element = NodeAccess::as<dom::element>(*this);
  return element ? simdjson::minify(*element) : "";
}

void Node::forEachItem(const std::function<void(Node)>& visit) const {
  if (const auto array = NodeAccess::as<dom::array>(*this)) {
    for (const dom::element item : *array) visit(NodeAccess::wrap(item));
  }
}

void Node::forEachMember(const std::function<void(std::string_view, Node)>& visit) const {
  if (const auto object = NodeAccess::as<dom::object>(*this)) {
    for (const dom::key_value_pair member : *object) visit(member.key, NodeAccess::wrap(member.value));
  }
}

struct NodeParser::Library {
  dom::parser parser;
};

NodeParser::NodeParser() : library_(std::make_unique<Library>()) {}
NodeParser::~NodeParser() = default;

Node NodeParser::parse(std::string_view text) {
  std::string padded(text);
  padded.append(kPadding, ' ');
  return parseInPlace({padded.data(), text.size()});
}

Node NodeParser::parseInPlace(std::string_view paddedText) {
  const auto parsed = library_->parser.parse(paddedText.data(), paddedText.size(), false);
  if (parsed.error() == simdjson::SUCCESS) return NodeAccess::wrap(parsed);
  // The hook's reader mends what simdjson refuses, so both hash the same bytes.
  const auto mended = JsonDocument::tryParse(std::string(paddedText));
  return mended ? NodeAccess::wrap(library_->parser.parse(mended->root().canonical())) : Node();
}

}  // namespace tacet
