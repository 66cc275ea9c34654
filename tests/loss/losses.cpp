#include "tests/loss/losses.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

#include "config/text.h"
#include "store/sha256.h"

namespace tacet::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array kHarmNames{"nothing",           "delete",           "put back",
                                "cut at a line",     "cut mid-line",     "drop a line of",
                                "change a byte of",  "change a fact in", "never queue a session",
                                "swallow a session", "drop a batch"};

/// Each pattern, and what takes its place.
const std::vector<std::pair<std::regex, std::string>>& changesOfMeaning() {
  static const std::vector<std::pair<std::regex, std::string>> changes{
      {std::regex(R"(\bann\b(?!-))"), "bob"},
      {std::regex(R"(\b(bob|eve)\b(?!-))"), "ann"},
      {std::regex(R"(("revokedAt"|"retiredAt"):"[^"]*")"), "$1:null"},
      {std::regex(R"(("revokedAt"|"retiredAt"):null)"), R"($1:"2020-01-01T00:00:00.000Z")"},
      {std::regex(R"("ephemeral":false)"), R"("ephemeral":true)"},
      {std::regex(R"("ephemeral":true)"), R"("ephemeral":false)"},
      {std::regex(R"("succeeded")"), R"("failed")"},
      {std::regex(R"("output":100)"), R"("output":900)"},
      {std::regex(R"("path":"hmac-sha256:[0-9a-f]{8})"), R"("path":"hmac-sha256:00000000)"},
      {std::regex(R"("at":"20[0-9]{2})"), R"("at":"2001)"},
      {std::regex(R"(^1 [0-9]+)"), "1 999"}};
  return changes;
}

/// Every text that one such change can make of this one.
Strings withOtherMeanings(const std::string& text) {
  Strings edited;
  for (const auto& [pattern, replacement] : changesOfMeaning()) {
    for (std::sregex_iterator match(text.begin(), text.end(), pattern), end; match != end; ++match)
      edited.push_back(
          std::string(text).replace(match->position(), match->length(), match->format(replacement)));
  }
  return edited;
}

std::vector<std::size_t> lineStartsIn(std::string_view text) {
  std::vector<std::size_t> starts;
  for (const std::string_view line : split(text, '\n')) starts.push_back(line.data() - text.data());
  return starts;
}

/// A digit stays a digit and a letter a letter, so that most texts still parse.
char anotherCharacter(char old) {
  if (old == '9' || old == 'f' || old == 'z') return static_cast<char>(old - 1);
  return static_cast<char>(old + 1);
}

std::string harmed(std::string text, Harm harm, std::mt19937& random) {
  const std::vector<std::size_t> starts = lineStartsIn(text);
  const std::size_t line = oneOf(starts, random);
  const std::size_t length = std::min(text.find('\n', line), text.size() - 1) + 1 - line;
  if (harm == Harm::CutAtLine) return text.substr(0, line);
  if (harm == Harm::CutMidLine) return text.substr(0, line + std::max<std::size_t>(1, random() % length));
  if (harm == Harm::DropLine) return text.erase(line, length);
  if (harm == Harm::ChangeMeaning) return oneOf(withOtherMeanings(text), random);
  std::size_t at = random() % text.size();
  while (at > 0 && text[at] == 0) --at;  // Most of a database is unused space.
  text[at] = anotherCharacter(text[at]);
  return text;
}

/// A file's bytes, or the names and bytes of all in a folder.
std::string contentOf(const std::string& path) {
  if (!fs::is_directory(path)) return readText(path);
  std::string all;
  for (const std::string& file : filesUnder(path)) all += file.substr(path.size()) + readText(file);
  return all;
}

/// The backups' copies that differ from it.
Strings earlierCopiesOf(const Loss& loss, const Team& team) {
  const std::string path = "/" + loss.place + "/" + loss.path;
  Strings copies;
  for (const std::string& backup : team.backups()) {
    if (fs::exists(backup + path) && contentOf(backup + path) != contentOf(team.healthy() + path))
      copies.push_back(backup + path);
  }
  return copies;
}

std::vector<Harm> harmsTo(const Loss& loss, const Team& team) {
  const std::string path = team.healthy() + "/" + loss.place + "/" + loss.path;
  std::vector<Harm> harms{Harm::Delete};
  if (!earlierCopiesOf(loss, team).empty()) harms.push_back(Harm::PutBack);
  const std::string text = fs::is_directory(path) ? "" : readText(path);
  if (text.size() < 2) return harms;
  harms.insert(harms.end(), {Harm::CutAtLine, Harm::CutMidLine, Harm::ChangeCharacter});
  if (lineStartsIn(text).size() > 1) harms.push_back(Harm::DropLine);
  const auto applies = [&text](const auto& change) { return std::regex_search(text, change.first); };
  if (std::ranges::any_of(changesOfMeaning(), applies)) harms.push_back(Harm::ChangeMeaning);
  return harms;
}

std::string labelOf(std::string path, const Team& team) {
  for (const auto& [id, name] : team.names()) {
    for (auto at = path.find(id); at != std::string::npos; at = path.find(id))
      path.replace(at, id.size(), "<" + name + ">");
  }
  return path;
}

/// Without what tells one session, machine, key or batch from another. A machine's own ids stay apart from
/// its sessions'.
std::string kindOfPath(const std::string& label) {
  static const std::regex session("(ann|bob|eve|ci)-(old|[0-9])");
  static const std::regex machine("<(ann|bob|eve|ci)>");
  static const std::regex number("[0-9a-f]{8,}|[0-9]+");
  return std::regex_replace(
      std::regex_replace(std::regex_replace(label, session, "SESSION"), machine, "MACHINE"), number, "N");
}

/// All that is tacet's. The client's own folder is not.
Strings pathsOf(const std::string& home) {
  Strings paths;
  for (const std::string top : {"store", ".config/tacet"}) {
    paths.push_back(top);
    for (const auto& entry : fs::recursive_directory_iterator(home + "/" + top))
      paths.push_back(entry.path().string().substr(home.size() + 1));
  }
  return paths;
}

bool befallsRecords(const Loss& loss, const Team& team) {
  const std::string path = team.healthy() + "/" + loss.place + "/" + loss.path;
  return fs::is_directory(path) ? !linesUnder(path).empty()
                                : path.ends_with(".jsonl") && !contains(path, "/runs/");
}

std::string withhold(const Loss& loss, Team& team, std::mt19937& random) {
  const std::string pending = team.store(loss.place) + "/spool/pending/";
  const std::size_t queuedBefore = listFolder(pending).size();
  // Bob's sender is backing off, which would keep the next batches from being sent at all.
  if (queuedBefore > 0) team.flush(loss.place);
  Route route = loss.harm == Harm::Swallow ? Route::Swallowed : Route::Server;
  if (loss.harm == Harm::NeverQueue) route = Route::NotQueued;
  team.work({loss.place, loss.place + "-8", "app", kSharedFile, "toolu_withheld"}, route);
  std::string details;
  if (loss.harm == Harm::DropBatch) {
    const Strings batches = listFolder(pending);
    const std::size_t chosen = random() % batches.size();
    fs::remove(pending + batches[chosen]);
    details = "batch " + std::to_string(chosen);
  }
  team.tacet(loss.place, {"settle"}, {}, route);
  return details;
}

}  // namespace

std::string Loss::text() const {
  return place + ": " + kHarmNames.at(static_cast<std::size_t>(harm)) + (label.empty() ? "" : " " + label);
}

std::map<unsigned, LossKind> kindsOfLoss(const Team& team, std::size_t count) {
  std::map<std::tuple<bool, std::string, Harm>, LossKind> byKind;
  for (const std::string& place : {kServer, kLaptops[0], kLaptops[1]}) {
    for (const std::string& path : pathsOf(team.healthy() + "/" + place)) {
      Loss loss{.place = place, .path = path, .label = labelOf(path, team)};
      loss.ofRecords = befallsRecords(loss, team);
      const std::string kind = kindOfPath(loss.label);
      for (const Harm harm : harmsTo(loss, team)) {
        loss.harm = harm;
        byKind[{place == kServer, kind, harm}].push_back(loss);
      }
    }
  }
  for (const Harm harm : {Harm::NeverQueue, Harm::Swallow, Harm::DropBatch}) {
    for (const std::string& laptop : kLaptops)
      byKind[{false, "", harm}].push_back({.harm = harm, .place = laptop, .ofRecords = true});
  }

  std::map<unsigned, LossKind> kinds;
  for (int round = 0; kinds.size() < count; ++round) {
    for (auto& [name, kind] : byKind) {
      if (round > 0 && (kinds.size() >= count || std::ranges::none_of(kind, &Loss::ofRecords))) continue;
      std::ranges::sort(kind, {}, &Loss::text);
      const auto& [onServer, path, harm] = name;
      const std::string text = path + (onServer ? " server " : " laptop ") +
                               kHarmNames.at(static_cast<std::size_t>(harm)) + std::to_string(round);
      kinds.emplace(std::stoul(sha256(text).text().substr(0, 7), nullptr, 16), kind);
    }
  }
  return kinds;
}

std::string inflict(const Loss& loss, Team& team, std::mt19937& random) {
  if (loss.harm == Harm::None) return "";
  if (loss.withholds()) return withhold(loss, team, random);
  const std::string path = team.folder() + "/" + loss.place + "/" + loss.path;
  if (loss.harm == Harm::Delete) {
    fs::remove_all(path);
    return "";
  }
  if (loss.harm == Harm::PutBack) {
    const std::string copy = oneOf(earlierCopiesOf(loss, team), random);
    copyExactly(copy, path);
    return "from " + copy.substr(copy.find("backup-"), 8);
  }
  const std::string before = readText(path);
  const std::string after = harmed(before, loss.harm, random);
  writeText(path, after);
  const auto differs = std::ranges::mismatch(before, after).in1;
  return "in line " + std::to_string(std::count(before.begin(), differs, '\n') + 1) + ", at byte " +
         std::to_string(differs - before.begin());
}

}  // namespace tacet::test
