#include "ops/query/coverage/reviews.h"

#include "ops/query/remote/remote_store.h"
#include "ops/query/remote/wire_types.h"

namespace tacet {
namespace {

constexpr std::size_t kReviewStemSize = 26;

std::string withCheckDigits(std::string_view stem) {
  return std::string(stem) + sha256(stem).text().substr(0, 4);
}

std::string reviewIdOf(const DiffedFile& file, const LinkKey& key) {
  const Digest change =
      key.digest(Linkable::Content, "review " + file.before + " " + file.after + " " + file.path);
  return withCheckDigits(("r_" + change.value.text()).substr(0, kReviewStemSize));
}

}  // namespace

bool isReviewId(std::string_view text) {
  return text.starts_with("r_") && text == withCheckDigits(text.substr(0, kReviewStemSize));
}

std::set<Identifier> reviewedAmong(Index& index, const std::vector<std::string>& ids) {
  if (RemoteStore* server = RemoteStore::current())
    return server->list<std::set<Identifier>>("reviewed", "ids", ids);
  const auto closures = index.acts(DoubtClosed::kAction);
  std::set<Identifier> reviewed;
  for (const std::string& id : ids) {
    if (isReviewId(id) && closures.contains(id)) reviewed.insert(Identifier::of(id));
  }
  return reviewed;
}

void applyReviews(Coverage& coverage, Index& index, const std::vector<LinkKey>& keys) {
  std::vector<std::string> ids;
  std::vector<CoveredFile*> files;
  for (CoveredFile& covered : coverage.files) {
    if (covered.note != CoverageNote::InDoubt && covered.note != CoverageNote::ContentNotRecorded) continue;
    for (const LinkKey& key : keys) {
      ids.push_back(reviewIdOf(covered.file, key));
      files.push_back(&covered);
      if (!covered.reviewId) covered.reviewId = Identifier::of(ids.back());
    }
  }
  if (ids.empty()) return;
  const std::set<Identifier> reviewed = reviewedAmong(index, ids);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (reviewed.contains(Identifier::of(ids[i]))) files[i]->closed = true;
  }
}

}  // namespace tacet
