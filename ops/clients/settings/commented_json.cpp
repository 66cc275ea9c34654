#include "ops/clients/settings/commented_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <vector>

#include "config/text.h"

namespace tacet {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::string_view kJsonSpace = " \t\r\n";
constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t endOfString(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return std::min(at + 1, text.size());
}

/// `at` itself if no whole comment starts there.
std::size_t endOfComment(std::string_view text, std::size_t at) {
  if (text.substr(at, 2) == "//") return std::min(text.find('\n', at), text.size());
  const std::size_t close = text.substr(at, 2) == "/*" ? text.find("*/", at + 2) : kNowhere;
  return close == kNowhere ? at : close + 2;
}

/// Calls `visit(start, end)` for each comment.
void forEachComment(std::string_view text, const auto& visit) {
  for (std::size_t at = text.find_first_of("\"/"); at != kNowhere; at = text.find_first_of("\"/", at)) {
    const std::size_t end = text[at] == '"' ? endOfString(text, at) : endOfComment(text, at);
    if (end == at) return;  // It is no JSON from here on, as its parser will say.
    if (text[at] == '/') visit(at, end);
    at = end;
  }
}

/// A line comment must not swallow what is put after it.
std::string afterComments(const std::string& comments, std::string_view next) {
  const bool apart = comments.empty() || next.starts_with('\n');
  return comments + (apart ? "" : "\n") + std::string(next);
}

class JsonRewriter {
 public:
  explicit JsonRewriter(std::string_view text) : text_(text), bare_(withoutComments(text)) {}

  std::string whole(const Tree& wanted) const {
    const std::size_t start = skipSpace(0);
    if (start == kNowhere) return afterComments(std::string(text_), wanted.dump(2) + "\n");
    const std::size_t end = endOfValue(start);
    return slice(0, start) + rewrite(start, end, wanted) + slice(end, text_.size());
  }

 private:
  /// A member or an item. Its gap runs from the end of the one before it, comma included.
  struct Part {
    std::size_t gap, start, value, end;
  };

  /// An object or array while it is written again.
  struct Draft {
    std::string text;
    std::string comments;  ///< Those that wait for the next part.
    bool empty = true;

    void add(std::string_view gap, const std::string& part) {
      text.append(empty ? "" : ",").append(afterComments(comments, gap)).append(part);
      comments.clear();
      empty = false;
    }
  };

  std::string slice(std::size_t from, std::size_t to) const {
    return std::string(text_.substr(from, to - from));
  }
  std::size_t skipSpace(std::size_t at) const { return bare_.find_first_not_of(kJsonSpace, at); }
  Tree parsed(std::size_t from, std::size_t to) const {
    return Tree::parse(withoutTrailingCommas(bare_.substr(from, to - from)));
  }

  std::size_t endOfValue(std::size_t at) const {
    for (int depth = 0; at < bare_.size();) {
      const char c = bare_[at];
      if (depth == 0 && std::string_view(",:]} \t\r\n").find(c) != kNowhere) break;
      depth += int{c == '{' || c == '['} - int{c == '}' || c == ']'};
      at = c == '"' ? endOfString(bare_, at) : at + 1;
    }
    return at;
  }

  std::vector<Part> partsOf(std::size_t open, std::size_t close) const {
    std::vector<Part> parts;
    for (std::size_t gap = open + 1;; gap = parts.back().end) {
      const std::size_t start = bare_.find_first_not_of(", \t\r\n", gap);
      if (start == close) return parts;
      const std::size_t value = bare_[open] == '{' ? skipSpace(skipSpace(endOfValue(start)) + 1) : start;
      parts.push_back({gap, start, value, endOfValue(value)});
    }
  }

  std::string gapWithoutComma(std::size_t from, std::size_t to) const {
    const std::size_t comma = skipSpace(from);
    return bare_[comma] == ',' ? slice(from, comma) + slice(comma + 1, to) : slice(from, to);
  }

  std::string indentAt(std::size_t at) const {
    const std::size_t line = text_.rfind('\n', at) + 1;
    return slice(line, text_.find_first_not_of(" \t", line));
  }

  static std::string indented(const Tree& value, const std::string& indent) {
    std::string text;
    for (const char c : value.dump(2)) text.append(1, c).append(c == '\n' ? indent : "");
    return text;
  }

  void keepComments(std::size_t from, std::size_t to, Draft& draft) const {
    forEachComment(text_.substr(from, to - from), [&](std::size_t start, std::size_t end) {
      const std::size_t space = text_.find_last_not_of(kJsonSpace, from + start - 1) + 1;
      draft.comments = afterComments(draft.comments, slice(space, from + end));
    });
  }

  /// Keeps the part as `wanted`, or with null only its comments.
  void carry(const Part& part, const Tree* wanted, Draft& draft) const {
    if (wanted == nullptr) return keepComments(part.gap, part.end, draft);
    draft.add(gapWithoutComma(part.gap, part.start),
              slice(part.start, part.value) + rewrite(part.value, part.end, *wanted));
  }

  /// These two return the parts that are still to be added.
  std::vector<std::string> carryMembers(const std::vector<Part>& parts, const Tree& wanted,
                                        const std::string& indent, Draft& draft) const {
    std::set<std::string> had;
    for (const Part& part : parts) {
      const std::string& key =
          *had.insert(parsed(part.start, endOfValue(part.start)).get<std::string>()).first;
      carry(part, wanted.contains(key) ? &wanted[key] : nullptr, draft);
    }
    std::vector<std::string> added;
    for (const auto& [key, value] : wanted.items()) {
      if (!had.contains(key)) added.push_back(Tree(key).dump() + ": " + indented(value, indent));
    }
    return added;
  }

  std::vector<std::string> carryItems(const std::vector<Part>& parts, const Tree& old, const Tree& wanted,
                                      const std::string& indent, Draft& draft) const {
    auto next = wanted.begin();
    auto item = old.begin();
    for (const Part& part : parts) {
      const auto same = next == wanted.end() ? old.end() : std::find(item, old.end(), *next);
      const bool gone = next == wanted.end() || (same != item && same != old.end());
      carry(part, gone ? nullptr : &*next, draft);
      if (!gone) ++next;
      ++item;
    }
    std::vector<std::string> added;
    for (; next != wanted.end(); ++next) added.push_back(indented(*next, indent));
    return added;
  }

  std::string rewrite(std::size_t start, std::size_t end, const Tree& wanted) const {
    const Tree old = parsed(start, end);
    if (old == wanted) return slice(start, end);
    const std::string outer = indentAt(start);
    if (!old.is_structured() || old.type() != wanted.type()) return indented(wanted, outer);

    const std::size_t close = end - 1;
    const std::vector<Part> parts = partsOf(start, close);
    const bool onOwnLines = !parts.empty() && contains(slice(start, parts.back().start), "\n");
    const std::string inner = onOwnLines ? indentAt(parts.back().start) : outer + "  ";
    Draft draft{.text = slice(start, start + 1)};
    const std::vector<std::string> added = old.is_object() ? carryMembers(parts, wanted, inner, draft)
                                                           : carryItems(parts, old, wanted, inner, draft);
    keepComments(parts.empty() ? start + 1 : parts.back().end, close, draft);
    for (const std::string& part : added) draft.add("\n" + inner, part);
    std::string space = slice(text_.find_last_not_of(kJsonSpace, close - 1) + 1, close);
    if (!added.empty() && !contains(space, "\n")) space = "\n" + outer;
    return draft.text + afterComments(draft.comments, space) + text_[close];
  }

  std::string_view text_;
  std::string bare_;
};

}  // namespace

std::string withoutComments(std::string_view text) {
  std::string bare(text);
  forEachComment(text, [&bare](std::size_t start, std::size_t end) {
    for (std::size_t at = start; at < end; ++at) bare[at] = bare[at] == '\n' ? '\n' : ' ';
  });
  return bare;
}

std::string withoutTrailingCommas(std::string_view text) {
  std::string bare(text);
  for (std::size_t at = text.find_first_of("\","); at != kNowhere; at = text.find_first_of("\",", at)) {
    const std::size_t next = text[at] == ',' ? text.find_first_not_of(kJsonSpace, at + 1) : kNowhere;
    if (next != kNowhere && (text[next] == '}' || text[next] == ']')) bare[at] = ' ';
    at = text[at] == '"' ? endOfString(text, at) : at + 1;
  }
  return bare;
}

std::string rewrittenJson(std::string_view text, const Tree& wanted) {
  return JsonRewriter(text).whole(wanted);
}

}  // namespace tacet
