#pragma once

// Sealed evidence in other programs' formats.

#include "store/proof/exporter.h"

namespace tacet {

/// The events and edges are those that the ingest target is sent.
void writeVevb(const Exporter& exporter, const SigningKey& key, const LineSink& write);

void writeCsv(const Exporter& exporter, const LineSink& write);

}  // namespace tacet
