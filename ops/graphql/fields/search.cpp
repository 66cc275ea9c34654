// The index's FTS5 table finds the sessions whose metadata has the words, and their hooks are then checked
// one by one. Content has no index: transcripts are read, newest first, until there are enough matches.

#include <cctype>

#include "config/text.h"
#include "ops/graphql/content.h"
#include "ops/graphql/engine/strings.h"
#include "ops/graphql/fields/arguments.h"
#include "ops/graphql/fields/fields.h"

namespace tacet::graphql {
namespace {

constexpr std::size_t kMaxSearchBytes = 200;
constexpr std::size_t kNone = std::string::npos;

struct Match {
  std::string_view field;
  std::string snippet;
};
using Matcher = std::function<std::optional<Match>(const ListedEvent&)>;

std::string snippetOf(std::string_view text, std::size_t at, std::size_t size) {
  constexpr std::size_t kMargin = 60;
  const auto boundary = [text](std::size_t offset) {
    while (offset < text.size() && (static_cast<unsigned char>(text[offset]) & 0xc0) == 0x80) ++offset;
    return std::min(offset, text.size());
  };
  const std::size_t first = std::min(at, boundary(at - std::min(at, kMargin)));
  const std::size_t end = at + size;
  return std::string(text.substr(first, at - first)) + ">>>" + std::string(text.substr(at, size)) + "<<<" +
         std::string(text.substr(end, boundary(end + kMargin) - end));
}

/// In lower case, with a space for each byte that is in no word, as FTS5 sees it.
std::string asWords(std::string_view text) {
  std::string words = lowercased(text);
  std::ranges::replace_if(
      words, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; }, ' ');
  return words;
}

std::vector<std::pair<std::string_view, std::string_view>> metadataOf(const ListedEvent& hook) {
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  if (hook.tool) fields.emplace_back("toolName", hook.tool->text());
  if (hook.status) fields.emplace_back("status", nameOf(*hook.status));
  if (hook.risk) fields.emplace_back("risk", nameOf(*hook.risk));
  for (const CallReason reason : hook.reasons) fields.emplace_back("reason", nameOf(reason));
  for (const Identifier& label : hook.labels) fields.emplace_back("label", label.text());
  if (const auto* typed = hook.record.as<SkillTyped>()) fields.emplace_back("capability", typed->name.text());
  if (const auto* called = hook.record.as<ToolCalled>()) {
    for (const Program program : called->programs) fields.emplace_back("program", nameOf(program));
    if (called->capability) fields.emplace_back("capability", called->capability->name.text());
    fields.emplace_back("category", nameOf(called->category));
  }
  if (const auto* start = hook.record.as<SessionStarted>()) {
    fields.emplace_back("sessionId", hook.file.id.text());
    fields.emplace_back("actorId", hook.actorId.text());
    if (start->model) fields.emplace_back("model", start->model->text());
  }
  return fields;
}

/// Each word must begin a word of some field. The match is the first word's.
std::optional<Match> matchMetadata(const ListedEvent& hook, const std::vector<std::string_view>& words) {
  const auto fields = metadataOf(hook);
  std::optional<Match> match;
  for (const std::string_view word : words) {
    std::size_t at = kNone;
    const auto field = std::ranges::find_if(fields, [&](const auto& each) {
      at = (" " + asWords(each.second)).find(" " + std::string(word));
      return at != kNone;
    });
    if (at == kNone) return std::nullopt;
    if (!match) match = {field->first, snippetOf(field->second, at, word.size())};
  }
  return match;
}

/// The passages that hold the text, in any case of A to Z.
std::map<const Passage*, std::string> findText(const SessionContent& content, std::string_view text) {
  const std::string plain = lowercased(text);
  const std::string quoted = jsonText(plain);
  const std::string escaped = quoted.substr(1, quoted.size() - 2);
  std::map<const Passage*, std::string> snippets;
  for (const Passage& passage : content.passages()) {
    const bool isCall = passage.kind == EntryKind::ToolCall;
    const std::string& body = isCall ? passage.json : passage.text;
    const std::string& wanted = isCall ? escaped : plain;
    if (const auto at = lowercased(body).find(wanted); at != kNone)
      snippets[&passage] = snippetOf(body, at, wanted.size());
  }
  return snippets;
}

class Search {
 public:
  Search(RequestContext& context, const Data& arguments)
      : context_(context), among_(choiceFrom(context, arguments)), limit_(sizeFrom(arguments)) {}

  void inMetadata(std::string_view text) {
    const std::string spaced = asWords(text);
    std::vector<std::string_view> words = split(spaced, ' ');
    std::erase(words, "");
    if (words.empty()) return;
    Filter filter = among_.filter;
    filter.words = words.front();
    for (const std::string_view word : std::span(words).subspan(1)) filter.words->append(" ").append(word);
    collect(filter, [&words](const ListedEvent& hook) { return matchMetadata(hook, words); });
  }

  void inContent(std::string_view text) {
    const Filter& scope = among_.filter;
    for (const ListedSession* each : context_.sessionsOf({.actors = scope.actors, .tenant = scope.tenant})) {
      const ListedSession& session = *each;
      if (isFullAt(session.summary.lastSeenAt)) return;
      if (scope.log && scope.log != session.file.path) continue;
      if (scope.repositories &&
          !std::ranges::binary_search(context_.sessionsIn(*scope.repositories), &session))
        continue;
      if (const auto content = context_.content(session.file)) inSession(session, *content, text);
    }
  }

  Data results() const {
    return listOf(hits_, [](const auto& hit) {
      const auto& [hook, match] = hit.second;
      return object({{"hook", hook}, {"matchField", match.field}, {"snippet", match.snippet}});
    });
  }

 private:
  bool isFullAt(Timestamp time) const {
    return std::ssize(hits_) == limit_ &&
           (hits_.empty() || std::get<Timestamp>(hits_.rbegin()->first) > time);
  }

  void inSession(const ListedSession& session, const SessionContent& content, std::string_view text) {
    for (const Source& thread : content.threads()) context_.budget().spend(thread.bytes / kBytesPerCost);
    const auto snippets = findText(content, text);
    if (snippets.empty()) return;
    collect({.log = session.file.path}, [&](const ListedEvent& hook) -> std::optional<Match> {
      const Record& record = hook.record;
      // A call's input is on several hooks, and is reported for its last.
      for (const auto& [field, passage] :
           {std::pair("prompt", content.prompt(record)),
            {"toolInput", hook.status ? content.call(record) : nullptr},
            {"toolResponse", content.result(record)},
            {"lastAssistantMessage", content.lastReply(record, context_.budget())}}) {
        if (const auto found = snippets.find(passage); found != snippets.end())
          return Match{field, found->second};
      }
      return std::nullopt;
    });
  }

  void collect(const Filter& filter, const Matcher& match) {
    const auto accepts = [&match](const ListedEvent& hook) { return match(hook).has_value(); };
    for (const ListedEvent& hook :
         listHooks(context_, {.filter = filter, .accepts = accepts}, {Order::NewestFirst, limit_})) {
      hits_.insert_or_assign(placeInTime(hook), std::pair(describeHook(context_, hook), *match(hook)));
      if (std::ssize(hits_) > limit_) hits_.erase(std::prev(hits_.end()));
    }
  }

  RequestContext& context_;
  HookChoice among_;
  Count limit_;
  std::map<std::tuple<Timestamp, std::int64_t, Count>, std::pair<Data, Match>, std::greater<>> hits_;
};

}  // namespace

Data describeSearch(RequestContext& context, const Data& arguments) {
  const std::string text(trimmed(*arguments["query"].string()));
  if (text.empty() || text.size() > kMaxSearchBytes)
    throw Error("query must have from 1 to " + std::to_string(kMaxSearchBytes) + " bytes");
  Search search(context, arguments);
  search.inMetadata(text);
  if (context.hasContentAccess()) {
    search.inContent(text);
  } else {
    context.warn("only metadata was searched; content needs --content and content_access");
  }
  return search.results();
}

}  // namespace tacet::graphql
