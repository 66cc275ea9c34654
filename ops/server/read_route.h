#pragma once

// `POST /api/read`: the lookups of `--server`, each answered within its read key's scope and written down.

#include <atomic>

#include "ops/query/remote/lookups.h"
#include "ops/server/admission.h"
#include "ops/server/kept_indexes.h"

namespace tacet {

/// Safe to call on many threads.
class ReadRoute {
 public:
  using RateCheck = std::function<bool(const IngestKey&)>;

  /// The first two must outlive it.
  ReadRoute(const Settings& settings, const Admission& admission, Lookups lookups, RateCheck withinRate);

  std::optional<WebReply> screen(const WebRequest& request) const;
  WebReply answer(WebRequest& request);

 private:
  /// A refusal unless it is a read key in force.
  std::optional<WebReply> refusalOf(const std::optional<IngestKey>& key) const;
  /// Throws if it cannot, so that nothing is read unnoticed.
  void writeDown(const IngestKey& key, const std::function<void(JsonWriter&)>& writeMore) const;
  WebReply lookUp(const IngestKey& key, const Lookups::mapped_type& lookup, Json asked);

  const Settings& settings_;
  const Admission& admission_;
  const Lookups lookups_;
  const RateCheck withinRate_;
  std::atomic<int> answering_ = 0;
  KeptIndexes indexes_;
};

}  // namespace tacet
