#include "ops/graphql/content.h"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "config/text.h"
#include "ops/custody/reconcile/pairing.h"
#include "ops/graphql/engine/strings.h"
#include "ops/transcript/transcript_file.h"
#include "store/file.h"
#include "store/keys.h"

namespace tacet::graphql {
namespace {

std::string jsonOf(const TranscriptEvent& event) {
  if (event.kind != EntryKind::ToolResult) return std::string(event.input);
  return event.response.given() ? event.response.json() : jsonText(event.text);
}

std::optional<Digest> messageOf(const Record& record) {
  if (const auto* turn = record.as<TurnEnded>()) return turn->message;
  const auto* stopped = record.as<SubagentStopped>();
  return stopped == nullptr ? std::nullopt : stopped->message;
}

}  // namespace

std::optional<Identifier> callIdOf(const Record& record) {
  if (const auto* request = record.as<ToolRequested>()) return request->toolCallId;
  if (const auto* called = record.as<ToolCalled>()) return called->toolCallId;
  const auto* notice = record.as<TaskNotified>();
  return notice == nullptr ? std::nullopt : notice->toolCallId;
}

SessionContent::SessionContent(const Layout& layout, const Identifier& session, const Discovery& found,
                               std::set<std::string>& warnings)
    : threads_(found.transcripts.front().sources) {
  for (std::size_t thread = 0; thread < threads_.size(); ++thread) read(thread, found, warnings);
  if (const auto secret = intactKeyIn(layout.sessionKey(session))) {
    key_.emplace(*secret);
    join(layout, session, found);
  } else {
    warnings.insert("the key of session " + session.text() + " is gone, so its hooks have no content");
  }
}

void SessionContent::read(std::size_t thread, const Discovery& found, std::set<std::string>& warnings) {
  const Source& source = threads_[thread];
  const ReadResult done =
      source.adapter->read(source, {.roots = found.roots}, [&](const TranscriptEvent& event) {
        if (event.kind == EntryKind::Cost) return;
        const auto entry =
            passageById_.try_emplace({event.kind, std::string(event.id)}, passages_.size()).first;
        passages_.push_back({event.kind, thread, event.line, event.at, std::string(event.id),
                             std::string(event.text), std::string(event.cwd), std::string(event.tool),
                             jsonOf(event), event.outcome, event.prompt});
        if (event.kind != EntryKind::Usage) return;
        const auto earlier = std::exchange(passages_[entry->second].usage, std::nullopt);
        passages_.back().usage = earlier && earlier->total() > event.counts.total() ? *earlier : event.counts;
        entry->second = passages_.size() - 1;
      });
  for (std::string& warning : warningsOf(source, done)) warnings.insert(std::move(warning));
}

void SessionContent::join(const Layout& layout, const Identifier& session, const Discovery& found) {
  const Activity activity = readActivity(found.transcripts.front(), {}, found.roots, {});
  const LogView log = viewLog(layout, session);
  const auto calls = pairCalls(activity, log, *key_);
  std::map<std::tuple<EntryKind, std::size_t, Count, std::string_view>, std::size_t> byPlace;
  for (std::size_t i = 0; i < passages_.size(); ++i)
    byPlace.try_emplace({passages_[i].kind, passages_[i].thread, passages_[i].line, passages_[i].id}, i);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const SeenCall& seen = activity.calls[i];
    const auto link = [&](EntryKind kind, const Place& place) {
      const auto passage = byPlace.find({kind, place.thread, place.line, seen.report.id});
      if (calls[i] != nullptr && passage != byPlace.end())
        passageByCall_[{kind, calls[i]->id}] = passage->second;
    };
    link(EntryKind::ToolCall, seen.place);
    if (seen.resultPlace) link(EntryKind::ToolResult, *seen.resultPlace);
  }
  std::map<std::pair<std::size_t, Count>, Count> seqByPlace;
  const auto prompts = pairPrompts(activity, log, *key_, 0);
  for (std::size_t i = 0; i < prompts.size(); ++i) {
    const Place& place = activity.prompts[i].place;
    if (prompts[i] != nullptr) seqByPlace[{place.thread, place.line}] = prompts[i]->seq;
  }
  for (std::size_t i = 0; i < passages_.size(); ++i) {
    const auto seq = seqByPlace.find({passages_[i].thread, passages_[i].line});
    if (passages_[i].prompt && seq != seqByPlace.end()) promptBySeq_[seq->second] = i;
  }
}

const Passage* SessionContent::ofCall(const Record& record, EntryKind kind) const {
  const auto found = passageByCall_.find({kind, callIdOf(record).value_or(Identifier())});
  return found == passageByCall_.end() ? nullptr : &passages_[found->second];
}

const Passage* SessionContent::call(const Record& record) const {
  return ofCall(record, EntryKind::ToolCall);
}

const Passage* SessionContent::result(const Record& record) const {
  return record.as<ToolCalled>() == nullptr ? nullptr : ofCall(record, EntryKind::ToolResult);
}

const Passage* SessionContent::prompt(const Record& record) const {
  const auto found = promptBySeq_.find(record.seq);
  return found == promptBySeq_.end() ? nullptr : &passages_[found->second];
}

const Passage* SessionContent::lastReply(const Record& record, Budget& budget) const {
  constexpr Count kClockSlackMs = 60'000;
  const auto digest = messageOf(record);
  if (!digest || !key_) return nullptr;
  const std::string context = record.at.text();
  budget.spend(std::ssize(passages_) / 256);
  const auto found = std::find_if(passages_.rbegin(), passages_.rend(), [&](const Passage& reply) {
    if (reply.kind != EntryKind::Assistant || reply.at.ms > record.at.ms + kClockSlackMs) return false;
    budget.spend(2 + std::ssize(reply.text) / kBytesPerCost);
    const auto fits = [&](std::string_view text) {
      return key_->digest("message", context, sha256(text)) == digest;
    };
    return fits(reply.text) || fits(trimmed(reply.text));
  });
  return found == passages_.rend() ? nullptr : &*found;
}

std::string SessionContent::agentNamed(const std::string& recorded) const {
  const auto thread = std::ranges::find_if(threads_, [&](const Source& each) {
    return key_ && !each.agentId.empty() && key_->hidden(each.agentId).text() == recorded;
  });
  return thread == threads_.end() ? recorded : thread->agentId;
}

const Passage* SessionContent::launch(const std::string& agentId) const {
  const std::string member = "\"agentId\":" + jsonText(agentNamed(agentId));
  const auto found = std::ranges::find_if(passages_, [&member](const Passage& each) {
    return each.kind == EntryKind::ToolResult && contains(each.json, member);
  });
  if (found == passages_.end()) return nullptr;
  const auto call = std::find_if(
      std::make_reverse_iterator(found), passages_.rend(),
      [found](const Passage& each) { return each.kind == EntryKind::ToolCall && each.id == found->id; });
  return call == passages_.rend() ? nullptr : &*call;
}

std::optional<std::string> SessionContent::savedOutput(const Passage& result, Budget& budget) const {
  namespace fs = std::filesystem;
  constexpr std::string_view kFolder = "/tool-results/";
  const auto at = result.text.find(kFolder);
  if (!result.text.starts_with("<persisted-output>") || at == std::string::npos) return std::nullopt;
  std::string_view rest = std::string_view(result.text).substr(at + kFolder.size());
  const auto name = Identifier::parse(trimmed(takeUntil(rest, '\n')));
  if (!name) return std::nullopt;
  const std::string path =
      fs::path(threads_.front().path).replace_extension().string() + std::string(kFolder) + name->text();
  std::error_code missing;
  const auto file =
      fs::is_regular_file(fs::symlink_status(path, missing)) ? File::openToRead(path) : std::nullopt;
  if (!file) return std::nullopt;
  const std::int64_t size = file->size();
  if (std::cmp_greater(size, kMaxResponseBytes)) throw Error(path + " is too long for a response");
  budget.spend(size / kBytesPerCost);
  return file->read(0, size);
}

std::optional<std::string_view> SessionContent::rawLine(const Passage& passage) const {
  const std::string& path = threads_[passage.thread].path;
  if (path.ends_with(".db") || !pathExists(path)) return std::nullopt;
  if (!lines_.contains(passage.thread)) {
    std::string text;
    std::vector<char> buffer(128 << 10);
    TranscriptFile file(path);
    while (const std::size_t got = file.readInto(buffer.data(), buffer.size()))
      text.append(buffer.data(), got);
    const auto lines = split(withoutBom(text), '\n');
    lines_[passage.thread].assign(lines.begin(), lines.end());
  }
  const std::vector<std::string>& lines = lines_[passage.thread];
  if (passage.line < 1 || passage.line > std::ssize(lines)) return std::nullopt;
  return trimmed(lines[passage.line - 1]);
}

}  // namespace tacet::graphql
