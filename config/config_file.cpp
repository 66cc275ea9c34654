#include "config/config_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <fstream>
#include <iterator>

// The shared library would stop the hook from linking statically.
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace tacet {
namespace {

constexpr off_t kMaxFileBytes = 1 << 20;
// Each dot of a key is a level that the library recurses into, and it sets no bound of its own.
constexpr std::ptrdiff_t kMaxDots = 2000;

enum class Owner : std::uint8_t { Tacet, Other };

void flatten(const toml::node& node, const std::string& key, Owner owner, ConfigFile& file) {
  const std::string prefix = key.empty() ? "" : key + ".";
  if (const auto* table = node.as_table()) {
    for (const auto& [name, inner] : *table) flatten(inner, prefix + std::string(name.str()), owner, file);
  } else if (const auto* text = node.as_string()) {
    file.values[key] = text->get();
  } else if (const auto* number = node.as_integer()) {
    file.values[key] = std::to_string(number->get());
  } else if (const auto* flag = node.as_boolean()) {
    file.values[key] = flag->get() ? "true" : "false";
  } else if (owner == Owner::Tacet) {
    file.error = file.path + " line " + std::to_string(node.source().begin.line) +
                 ": a value must be a quoted string, a whole number, true or false; a policy's lists go in "
                 "policy_file";
  } else if (const auto* list = node.as_array()) {
    for (std::size_t i = 0; i < list->size(); ++i)
      flatten((*list)[i], prefix + std::to_string(i), owner, file);
  }
}

struct ParsedFile {
  bool exists = true;
  std::string bytes;
  toml::table table;
  std::string error;
};

ParsedFile parseFile(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 && (errno == ENOENT || errno == ENOTDIR)) return {.exists = false};
  if (!S_ISREG(status.st_mode) || status.st_size > kMaxFileBytes || ::access(path.c_str(), R_OK) != 0)
    return {.error = path + " must be a readable file of at most 1 MiB"};
  std::ifstream in(path, std::ios::binary);
  ParsedFile file{.bytes = std::string(std::istreambuf_iterator<char>(in), {})};
  if (std::ranges::count(file.bytes, '.') > kMaxDots)
    return {.error = path + " must have at most 2,000 dots"};
  try {
    file.table = toml::parse(file.bytes);
  } catch (const toml::parse_error& error) {
    // The library's description can quote the file, which may hold a secret.
    file.error = path + " line " + std::to_string(error.source().begin.line) + ", column " +
                 std::to_string(error.source().begin.column) +
                 ": not valid TOML (save it as UTF-8, quote text values, set each key once)";
  }
  return file;
}

ConfigFile readToml(const std::string& path, Owner owner) {
  const ParsedFile parsed = parseFile(path);
  ConfigFile file{.path = path, .error = parsed.error};
  flatten(parsed.table, "", owner, file);
  return file;
}

ConfigNode treeOf(const toml::node& node, std::string_view key) {
  ConfigNode tree{.key = std::string(key), .line = node.source().begin.line};
  if (const auto* table = node.as_table()) {
    tree.type = ConfigNode::Type::Table;
    for (const auto& [name, inner] : *table) tree.children.push_back(treeOf(inner, name.str()));
    std::ranges::stable_sort(tree.children, {}, &ConfigNode::line);
  } else if (const auto* list = node.as_array()) {
    tree.type = ConfigNode::Type::List;
    for (const toml::node& item : *list) tree.children.push_back(treeOf(item, ""));
  } else if (const auto* text = node.as_string()) {
    tree.type = ConfigNode::Type::Text;
    tree.text = text->get();
  }
  return tree;
}

}  // namespace

ConfigFile readConfigFile(const std::string& path) {
  return readToml(path, Owner::Tacet);
}

ConfigFile readForeignConfigFile(const std::string& path) {
  return readToml(path, Owner::Other);
}

ConfigTree readConfigTree(const std::string& path) {
  const ParsedFile parsed = parseFile(path);
  return {treeOf(parsed.table, ""), parsed.bytes, parsed.exists ? parsed.error : path + " does not exist"};
}

}  // namespace tacet
