#include "store/proof/hashed_lines.h"

#include <algorithm>
#include <array>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace tacet {
namespace {

constexpr std::size_t kLanes = 16;
constexpr std::size_t kBlockBytes = 64;
/// A longer line would keep the other lanes waiting, and is hashed alone.
constexpr std::size_t kSlotBytes = 16 * kBlockBytes;
/// The leaf's zero byte, the padding's first byte and the length.
constexpr std::size_t kFramingBytes = 1 + 1 + 8;

/// Up to sixteen lines, each framed and padded as SHA-256 takes it.
struct Batch {
  std::array<std::array<char, kSlotBytes>, kLanes> slots{};
  std::array<std::size_t, kLanes> lengths{};
  std::array<Hash, kLanes> leaves;
  std::size_t count = 0;

  std::size_t blocks(std::size_t lane) const {
    return (lengths[lane] + kFramingBytes + kBlockBytes - 1) / kBlockBytes;
  }
  std::string_view line(std::size_t lane) const { return {&slots[lane][1], lengths[lane]}; }

  void add(std::string_view text) {
    char* slot = slots[count].data();
    lengths[count] = text.size();
    const std::size_t end = blocks(count++) * kBlockBytes;
    const std::size_t framed = 1 + text.copy(slot + 1, text.size());
    std::fill(slot + framed, slot + end, '\0');
    slot[framed] = '\x80';
    slot[end - 2] = static_cast<char>(framed * 8 >> 8);
    slot[end - 1] = static_cast<char>(framed * 8);
  }
};

#ifdef __x86_64__

// FIPS 180-4, sections 4.2.2 and 5.3.3.
constexpr std::array<std::uint32_t, 64> kRoundConstants{
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
constexpr std::array<std::uint32_t, 8> kInitialState{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                     0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

// A macro, since a function that returns a vector has another ABI under each target.
#define TACET_ROTATE(words, bits) ((words) >> (bits) | (words) << (32 - (bits)))

/// FIPS 180-4, section 6.2.2, with one message in each lane. `w` is the block, and then the rolling schedule.
template <class Words>
[[gnu::always_inline]] inline void compress(Words (&state)[8], Words (&w)[16]) {
  auto [a, b, c, d, e, f, g, h] = state;
#pragma GCC unroll 64
  for (std::size_t t = 0; t < kRoundConstants.size(); ++t) {
    if (t >= 16) {
      const Words early = w[(t - 15) % 16];
      const Words late = w[(t - 2) % 16];
      w[t % 16] += (TACET_ROTATE(early, 7) ^ TACET_ROTATE(early, 18) ^ early >> 3) + w[(t - 7) % 16] +
                   (TACET_ROTATE(late, 17) ^ TACET_ROTATE(late, 19) ^ late >> 10);
    }
    const Words t1 = h + (TACET_ROTATE(e, 6) ^ TACET_ROTATE(e, 11) ^ TACET_ROTATE(e, 25)) +
                     (g ^ (e & (f ^ g))) + kRoundConstants[t] + w[t % 16];
    const Words t2 =
        (TACET_ROTATE(a, 2) ^ TACET_ROTATE(a, 13) ^ TACET_ROTATE(a, 22)) + ((a & b) | (c & (a | b)));
    h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
  }
  const Words mixed[]{a, b, c, d, e, f, g, h};
  for (std::size_t i = 0; i < 8; ++i) state[i] += mixed[i];
}

/// Hashes as many lines from `first` on as `Words` has lanes. A lane that is done runs on over stale bytes.
template <class Words>
[[gnu::always_inline]] inline void hashLanes(Batch& batch, std::size_t first) {
  const std::size_t lanes = std::min(sizeof(Words) / 4, batch.count - first);
  Words state[8];
  for (std::size_t i = 0; i < 8; ++i) state[i] = Words{} + kInitialState[i];
  Words w[16]{};
  for (std::size_t block = 0, done = 0; done < lanes; ++block) {
    for (std::size_t lane = 0; lane < lanes; ++lane) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < 16; ++i) {
        std::uint32_t word = 0;
        std::memcpy(&word, &batch.slots[first + lane][block * kBlockBytes + 4 * i], 4);
        w[i][lane] = __builtin_bswap32(word);
      }
    }
    compress(state, w);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      if (batch.blocks(first + lane) != block + 1) continue;
      ++done;
      for (std::size_t i = 0; i < 8; ++i) {
        const std::uint32_t word = __builtin_bswap32(state[i][lane]);
        std::memcpy(&batch.leaves[first + lane].bytes[4 * i], &word, 4);
      }
    }
  }
}

using EightWords [[gnu::vector_size(32)]] = std::uint32_t;
using SixteenWords [[gnu::vector_size(64)]] = std::uint32_t;

[[gnu::target("avx2")]] void hashWithAvx2(Batch& batch) {
  for (std::size_t first = 0; first < batch.count; first += 8) hashLanes<EightWords>(batch, first);
}

[[gnu::target("avx512f")]] void hashWithAvx512(Batch& batch) {
  hashLanes<SixteenWords>(batch, 0);
}

#endif

void hashBatch(Batch& batch, [[maybe_unused]] Hashing hashing) {
#ifdef __x86_64__
  if (hashing == Hashing::Avx512) return hashWithAvx512(batch);
  if (hashing == Hashing::Avx2) return hashWithAvx2(batch);
#endif
  for (std::size_t lane = 0; lane < batch.count; ++lane) batch.leaves[lane] = leafHash(batch.line(lane));
}

bool hasShaInstructions() {
#ifdef __x86_64__
  std::array<unsigned, 4> features{};
  auto& [eax, ebx, ecx, edx] = features;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_SHA) != 0;
#else
  return false;
#endif
}

}  // namespace

bool isSupported(Hashing hashing) {
#ifdef __x86_64__
  if (hashing == Hashing::Avx512) return __builtin_cpu_supports("avx512f");
  if (hashing == Hashing::Avx2) return __builtin_cpu_supports("avx2");
#endif
  return hashing == Hashing::Plain;
}

Hashing fastestHashing() {
  static const bool plainIsFast = hasShaInstructions();
  if (plainIsFast || !isSupported(Hashing::Avx2)) return Hashing::Plain;
  return isSupported(Hashing::Avx512) ? Hashing::Avx512 : Hashing::Avx2;
}

void forEachHashedLine(const LineReader& lines, std::int64_t from, std::int64_t to,
                       const HashedLineVisitor& visit, Hashing hashing) {
  Batch batch;
  const auto flush = [&] {
    hashBatch(batch, hashing);
    for (std::size_t lane = 0; lane < batch.count; ++lane) visit(batch.line(lane), batch.leaves[lane]);
    batch.count = 0;
  };
  std::int64_t offset = from;
  lines.forwards(
      [&](std::string_view line) {
        if (offset >= to) return false;
        offset += std::ssize(line) + 1;
        if (line.size() + kFramingBytes > kSlotBytes) {
          flush();
          visit(line, leafHash(line));
        } else {
          batch.add(line);
          if (batch.count == kLanes) flush();
        }
        return true;
      },
      from);
  flush();
}

}  // namespace tacet
