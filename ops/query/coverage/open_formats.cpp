#include "ops/query/coverage/open_formats.h"

#include "config/joining.h"
#include "config/text.h"
#include "config/version.h"
#include "ops/text/wording.h"
#include "store/hex.h"

namespace tacet {
namespace {

using RangeGroups = std::map<std::string, std::vector<const LineRange*>>;

std::string randomUuid() {
  const std::string hex = randomHex(16);
  return hex.substr(0, 8) + "-" + hex.substr(8, 4) + "-4" + hex.substr(13, 3) + "-8" + hex.substr(17, 3) +
         "-" + hex.substr(20, 12);
}

std::string modelIdOf(const LineRange& range) {
  const auto provider = providerOf(range.runtime);
  const std::string& model = range.model.value().text();
  return provider && !contains(model, "/") ? std::string(*provider) + "/" + model : model;
}

/// Of an identifier's characters, only the brackets may not stand in a URN.
std::string urnOf(const Identifier& session) {
  std::string urn = "urn:tacet:session:";
  for (const char byte : session.text())
    urn += byte == '[' ? "%5B" : byte == ']' ? "%5D" : std::string(1, byte);
  return urn;
}

void writeConversation(JsonWriter& out, const std::vector<const LineRange*>& ranges) {
  const LineRange& first = *ranges.front();
  if (first.change) out.field("url", urnOf(first.change->sessionId));
  out.key("contributor").object([&] {
    out.field("type", first.change ? "ai" : "unknown");
    if (first.change && first.model) out.field("model_id", modelIdOf(first));
  });
  out.key("ranges").objects(ranges, [&out](const LineRange* range) {
    out.field("start_line", range->start).field("end_line", range->end);
  });
}

void writeTracedFile(JsonWriter& out, const CoveredFile& covered) {
  RangeGroups conversations;
  for (const LineRange& range : covered.ranges) {
    if (range.status == LineStatus::None) continue;
    conversations[range.change
                      ? range.change->sessionId.text() + " " + (range.model ? range.model->text() : "")
                      : ""]
        .push_back(&range);
  }
  if (conversations.empty()) return;
  out.object([&] {
    out.field("path", nameAsUtf8(covered.file.path));
    out.key("conversations").objects(conversations, [&out](const auto& each) {
      writeConversation(out, each.second);
    });
  });
}

/// git-ai knows a client by the first word of its name.
std::string gitAiToolOf(const LineRange& range) {
  std::string_view name = range.runtime ? nameOf(*range.runtime) : "unknown";
  return std::string(takeUntil(name, '-'));
}

std::string gitAiDigits(const std::string& text) {
  constexpr std::size_t kDigits = 14;
  return sha256(text).text().substr(0, kDigits);
}

std::string gitAiPath(const std::string& path) {
  if (printable(nameAsUtf8(path)) != path) {
    throw Error("git-ai's format cannot hold the name " + nameAsUtf8(path) +
                "; rename the file, or use --format agent-trace");
  }
  return contains(path, " ") || path == "---" || path.starts_with('"') ? '"' + path + '"' : path;
}

std::string gitAiRange(const LineRange* range) {
  return std::to_string(range->start) + (range->size() > 1 ? "-" + std::to_string(range->end) : "");
}

}  // namespace

std::string agentTraceOf(const Coverage& coverage) {
  return jsonObject([&](JsonWriter& out) {
    out.field("version", "0.1.0").field("id", randomUuid()).field("timestamp", Timestamp::now());
    out.key("vcs").object([&] { out.field("type", "git").field("revision", coverage.tip); });
    out.key("tool").object([&] { out.field("name", "tacet").field("version", version()); });
    out.key("files").array(coverage.files,
                           [&out](const CoveredFile& covered) { writeTracedFile(out, covered); });
    out.key("metadata").object([&] {
      out.key("dev.tacet").object([&] {
        out.field("base", coverage.base).field("narrowScope", coverage.narrowScope);
        coverage.lines().write(out.key("lines"));
        coverage.missing.writeMember(out);
      });
    });
  });
}

std::vector<std::string> gitAiNoteOf(const Coverage& coverage, const People& people) {
  std::vector<std::string> note;
  std::map<std::string, const LineRange*> sessions;
  for (const CoveredFile& covered : coverage.files) {
    RangeGroups edits;
    for (const LineRange& range : covered.ranges) {
      if (!range.change) continue;
      const std::string session =
          "s_" + gitAiDigits(gitAiToolOf(range) + ":" + range.change->sessionId.text());
      sessions.emplace(session, &range);
      edits[session + "::t_" + gitAiDigits(session + ":" + std::to_string(range.change->file.position.seq))]
          .push_back(&range);
    }
    if (!edits.empty()) note.push_back(gitAiPath(covered.file.path));
    for (const auto& [key, ranges] : edits)
      note.push_back("  " + key + " " + joined(ranges, ",", gitAiRange));
  }
  const auto writeSession = [&people](JsonWriter& out, const LineRange& range) {
    const Attribution& change = range.change.value();
    out.key("agent_id").object([&] {
      out.field("tool", gitAiToolOf(range)).field("id", change.sessionId);
      out.field("model", range.model ? range.model->text() : "unknown");
    });
    out.fieldIfSet("human_author", people.name(change.file.actorId, change.tenant));
  };
  note.emplace_back("---");
  note.push_back(jsonObject([&](JsonWriter& out) {
    out.field("schema_version", "authorship/3.0.0").field("base_commit_sha", coverage.tip);
    out.key("prompts").object([] {});
    out.key("sessions").object([&] {
      for (const auto& each : sessions) out.key(each.first).object([&] { writeSession(out, *each.second); });
    });
  }));
  return note;
}

}  // namespace tacet
