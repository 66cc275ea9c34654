#include "hook/worktree/call_notes.h"

#include <array>

#include "config/text.h"
#include "store/line_reader.h"

namespace tacet {
namespace {

// A note is a line: its seq, its time, `git` or `-`, each digest behind a letter for its set, and a full
// stop.
constexpr std::array kNoteSets{std::pair{'p', &CallNote::places}, std::pair{'w', &CallNote::written},
                               std::pair{'r', &CallNote::present}};

std::string notesPath(const Layout& layout, const Identifier& session) {
  return layout.sessionCache(session) + "/calls";
}

CallNote readNote(std::string_view words) {
  CallNote note{.fileTime = parseInteger(takeUntil(words, ' ')).value_or(0)};
  note.bringsIn = takeUntil(words, ' ') == "git";
  for (const std::string_view word : split(words, ' ')) {
    for (const auto& [letter, set] : kNoteSets) {
      if (const auto hash = word.starts_with(letter) ? Hash::parse(word.substr(1)) : std::nullopt)
        (note.*set).insert(Digest{*hash});
    }
  }
  return note;
}

}  // namespace

void appendCallNote(const Layout& layout, const Identifier& session, Count seq, const CallNote& note) {
  // The first newline ends whatever a full disk left of the note before.
  std::string line =
      "\n" + std::to_string(seq) + " " + std::to_string(note.fileTime) + (note.bringsIn ? " git" : " -");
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
