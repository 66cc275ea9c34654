#include "ops/graphql/engine/response.h"

#include "ops/graphql/engine/limits.h"
#include "ops/graphql/engine/strings.h"
#include "store/json_writer.h"

namespace tacet::graphql {
namespace {

constexpr std::size_t kMaxMessageBytes = 1000;

/// Columns are in UTF-16 units, as editors and other GraphQL tools count them.
void writeLocation(JsonWriter& out, std::string_view query, std::size_t offset) {
  int line = 1;
  int column = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    const auto byte = static_cast<unsigned char>(query[at]);
    if ((byte & 0xc0) != 0x80) column += byte >= 0xf0 ? 2 : 1;
    if (byte == '\n' || (byte == '\r' && !query.substr(at).starts_with("\r\n"))) {
      ++line;
      column = 1;
    }
  }
  out.field("line", line).field("column", column);
}

}  // namespace

void Response::addError(std::string_view message, std::string_view query,
                        const std::vector<std::size_t>& offsets, std::string_view path) {
  if (errors.size() == kMaxErrors) errors.emplace_back(R"({"message":"further errors are left out"})");
  if (errors.size() > kMaxErrors) return;
  JsonWriter out;
  out.object([&] {
    out.key("message").raw(jsonText(message.substr(0, kMaxMessageBytes)));
    if (!offsets.empty())
      out.key("locations").objects(offsets, [&](std::size_t offset) { writeLocation(out, query, offset); });
    if (!path.empty()) out.key("path").array([&] { out.raw(path); });
  });
  errors.push_back(out.take());
}

std::string Response::json() const {
  JsonWriter out;
  out.object([&] {
    if (!errors.empty()) out.key("errors").array(errors, [&](const std::string& error) { out.raw(error); });
    if (data) out.key("data").raw(*data);
    if (warnings.empty()) return;
    out.key("extensions").object([&] {
      out.key("warnings").array(warnings, [&](const std::string& warning) { out.raw(jsonText(warning)); });
      if (extend) extend(out);
    });
  });
  return out.take();
}

}  // namespace tacet::graphql
