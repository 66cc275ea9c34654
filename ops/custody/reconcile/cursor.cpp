#include "ops/custody/reconcile/cursor.h"

#include <algorithm>
#include <sstream>

#include "store/file.h"

namespace tacet {
namespace {

constexpr Count kMarkedBytes = 256;

std::string nameOfThread(const Source& source, const SessionKey& key) {
  return key.hidden(source.agentId + "/" + std::string(lastPartOf(source.path))).text();
}

std::string markAt(const Source& source, Count offset, const SessionKey& key) {
  const auto file = File::openToRead(source.path);
  const Count length = std::min(offset, kMarkedBytes);
  return key.digest("cursor", "", sha256(file ? file->read(offset - length, length) : "")).text();
}

}  // namespace

std::string cursorPath(const Layout& layout, const Identifier& session) {
  return layout.sessionCache(session) + "/transcript-cursor";
}

void saveCursor(const Layout& layout, const Identifier& session, const Cursor& cursor,
                const std::string& bookmarks) {
  std::ostringstream out;
  out << cursor.log.text() << ' ' << cursor.logLength << ' ' << cursor.promptsPairedThrough << ' '
      << cursor.erasedAt.ms << ' ' << bookmarks;
  replaceFile(cursorPath(layout, session), out.str(), Durability::Unsynced);
}

std::string encodeBookmarks(const std::vector<Bookmark>& bookmarks, const Transcript& transcript,
                            const SessionKey& key) {
  std::ostringstream out;
  out << transcript.main().adapter->rules << ' ' << bookmarks.size() << '\n';
  for (std::size_t thread = 0; thread < bookmarks.size(); ++thread) {
    const Source& source = transcript.sources[thread];
    const auto& [position, lastLine] = bookmarks[thread];
    out << nameOfThread(source, key) << ' ' << markAt(source, position.offset, key) << ' ' << position.offset
        << ' ' << position.line << ' ' << position.at.ms << ' ' << lastLine << ' ' << position.memory << '\n';
  }
  return out.str();
}

std::optional<Cursor> loadCursor(const Layout& layout, const Identifier& session,
                                 const Transcript& transcript, const SessionKey& key) {
  std::istringstream in(readFile(cursorPath(layout, session)).value_or(""));
  Cursor cursor;
  std::string rules;
  std::string log;
  Count threads = 0;
  in >> log >> cursor.logLength >> cursor.promptsPairedThrough >> cursor.erasedAt.ms >> rules >> threads;
  if (!in || rules != transcript.main().adapter->rules || !Identifier::parse(log)) return std::nullopt;
  cursor.log = Identifier::of(log);
  cursor.bookmarks.resize(transcript.sources.size());

  std::vector<std::string> names;
  for (const Source& source : transcript.sources) names.push_back(nameOfThread(source, key));
  for (; threads > 0; --threads) {
    std::string name;
    std::string mark;
    Bookmark bookmark;
    ReadPosition& position = bookmark.position;
    in >> name >> mark >> position.offset >> position.line >> position.at.ms >> bookmark.lastLine;
    if (!std::getline(in.ignore(), position.memory) || in.eof() || position.offset < 0) return std::nullopt;
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) continue;
    found->clear();
    const std::size_t thread = found - names.begin();
    if (markAt(transcript.sources[thread], position.offset, key) != mark) return std::nullopt;
    cursor.bookmarks[thread] = std::move(bookmark);
  }
  // A second copy of the main thread repeats what was read from the first.
  for (std::size_t thread = 0; thread < names.size(); ++thread) {
    if (!names[thread].empty() && transcript.sources[thread].agentId.empty()) return std::nullopt;
  }
  return cursor;
}

}  // namespace tacet
