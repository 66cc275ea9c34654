#include "hook/change_records.h"

#include <algorithm>

namespace tacet {

Risk riskOf(const std::vector<FileChange>& files) {
  if (std::ranges::count(files, FileAction::Deleted, &FileChange::action) > 0) return Risk::Delete;
  return std::ranges::count(files, FileAction::Modified, &FileChange::action) > 0 ? Risk::Update
                                                                                  : Risk::Create;
}

void addChangeRecords(const std::vector<FileChange>& changes, const FilesChanged& model,
                      std::vector<Body>& records) {
  for (auto from = changes.begin(); from != changes.end();) {
    const auto to = from + std::min<std::ptrdiff_t>(kMaxListItems, changes.end() - from);
    FilesChanged record = model;
    record.files.assign(from, to);
    record.risk = riskOf(record.files);
    if (record.risk == Risk::Delete && record.toolCallId) record.routine = true;
    records.emplace_back(std::move(record));
    from = to;
  }
  const Count unread = std::ranges::count_if(changes, [](const FileChange& change) {
    return change.action != FileAction::Deleted && !change.after;
  });
  if (unread > 0) records.emplace_back(Gap{.count = unread, .reason = GapReason::FileUnread});
}

}  // namespace tacet
