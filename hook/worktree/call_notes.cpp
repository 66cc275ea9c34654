#include "hook/worktree/call_notes.h"

#include <array>

#include "config/text.h"
#include "store/line_reader.h"

namespace tacet {
namespace {

// A note is a line: its seq, its time, a word for each flag that is set, each digest behind a letter for its
// set, each sighting behind an `s`, and a full stop.
constexpr std::array kNoteFlags{
    std::pair{"git", &CallNote::bringsIn}, std::pair{"copies", &CallNote::copiesOut},
    std::pair{"applies", &CallNote::appliesPatch}, std::pair{"reads", &CallNote::onlyReads}};
constexpr std::array kNoteSets{std::pair{'p', &CallNote::places}, std::pair{'w', &CallNote::written},
                               std::pair{'r', &CallNote::present}};

std::string notesPath(const Layout& layout, const Identifier& session) {
  return layout.sessionCache(session) + "/calls";
}

std::string textOf(const Sighting& seen) {
  return seen.worktree.value.text() + "," + seen.path.value.text() + "," +
         (seen.content ? seen.content->value.text() : "") + "," + std::to_string(seen.changedAt) + "," +
         std::to_string(seen.modifiedAt);
}

std::optional<Sighting> readSighting(std::string_view text) {
  const auto worktree = Hash::parse(takeUntil(text, ','));
  const auto path = Hash::parse(takeUntil(text, ','));
  const auto content = Hash::parse(takeUntil(text, ','));
  const auto changedAt = parseInteger(takeUntil(text, ','));
  const auto modifiedAt = parseInteger(text);
  if (!worktree || !path || !changedAt || !modifiedAt) return std::nullopt;
  return Sighting{{*worktree},
                  {*path},
                  content ? std::optional(Digest{*content}) : std::nullopt,
                  *changedAt,
                  *modifiedAt};
}

CallNote readNote(std::string_view words) {
  CallNote note{.fileTime = parseInteger(takeUntil(words, ' ')).value_or(0)};
  for (const std::string_view word : split(words, ' ')) {
    for (const auto& [name, flag] : kNoteFlags) note.*flag = note.*flag || word == name;
    if (const auto seen = word.starts_with('s') ? readSighting(word.substr(1)) : std::nullopt)
      note.seen.push_back(*seen);
    for (const auto& [letter, set] : kNoteSets) {
      if (const auto hash = word.starts_with(letter) ? Hash::parse(word.substr(1)) : std::nullopt)
        (note.*set).insert(Digest{*hash});
    }
  }
  return note;
}

}  // namespace

Digest fileIn(const Digest& worktree, const Digest& path) {
  return {sha256(worktree.value.text() + path.value.text())};
}

void appendCallNote(const Layout& layout, const Identifier& session, Count seq, const CallNote& note) {
  // The first newline ends whatever a full disk left of the note before.
  std::string line = "\n" + std::to_string(seq) + " " + std::to_string(note.fileTime);
  for (const auto& [name, flag] : kNoteFlags) {
    if (note.*flag) line.append(" ").append(name);
  }
  for (const Sighting& seen : note.seen) line.append(" s").append(textOf(seen));
  for (const auto& [letter, set] : kNoteSets) {
    for (const Digest& digest : note.*set) line.append(" ").append(1, letter).append(digest.value.text());
  }
  const std::string path = notesPath(layout, session);
  if (!pathExists(path)) {
    makeFolders(parentOf(path), Durability::Unsynced);
    createMarker(path);
  }
  File::openToAppend(path).write(line + " .\n");
}

std::map<Count, CallNote> readCallNotes(const Layout& layout, const Identifier& session, Count firstSeq) {
  std::map<Count, CallNote> notes;
  const auto file = File::openToRead(notesPath(layout, session));
  if (!file) return notes;
  LineReader(*file).backwards([&](std::string_view line) {
    const auto seq = parseInteger(takeUntil(line, ' '));
    if (!seq || !line.ends_with(" .")) return true;
    // Of an event that was delivered twice, the first delivery's note is kept.
    if (*seq >= firstSeq) notes[*seq] = readNote(line);
    return *seq >= firstSeq;
  });
  return notes;
}

}  // namespace tacet
