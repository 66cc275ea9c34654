#include "hook/reasons/patterns.h"

#include <algorithm>
#include <array>

#include "config/text.h"

namespace tacet {
namespace {

constexpr char foldedCase(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Without scheme, user, port and path.
std::string_view hostIn(std::string_view address) {
  if (const auto scheme = address.find("://"); scheme != std::string_view::npos)
    address.remove_prefix(scheme + 3);
  address = address.substr(0, address.find_first_of("/?#"));
  address.remove_prefix(address.rfind('@') + 1);
  return address.substr(0, address.starts_with('[') ? address.find(']') + 1 : address.find(':'));
}

bool isLocalAddress(std::string_view word) {
  if (word.starts_with(':')) return word.size() > 1;  // HTTPie's `:3000/path`.
  const std::string_view host = hostIn(word);
  if (host.starts_with("127.")) return host.find_first_not_of("0123456789.") == std::string_view::npos;
  return fitsAny("localhost|*.localhost|0.0.0.0|[::1]|host.docker.internal", host);
}

bool isRemoteUrl(std::string_view word) {
  return contains(word, "://") && !word.starts_with("file:") && !isLocalAddress(word);
}

bool isForeignRegistry(std::string_view word) {
  return isRemoteUrl(word) &&
         !fitsAny(
             "registry.npmjs.org|registry.yarnpkg.com|pypi.org|pypi.python.org|rubygems.org|crates.io|"
             "index.crates.io|proxy.golang.org|proxy.golang.org,*|api.nuget.org|repo.maven.apache.org",
             hostIn(word));
}

bool isRemotePlace(std::string_view word) {
  const auto colon = word.find(':');
  return colon != std::string_view::npos && colon > 1 && colon < word.find('/') &&
         !word.starts_with("file:") && !isLocalAddress(word);
}

bool isCodeAddress(std::string_view word) {
  return isRemoteUrl(word) || fitsAny("github:*|gitlab:*|bitbucket:*|gist:*|*@github:*|git@*:*", word);
}

bool isPackageName(std::string_view word) {
  return !fitsAny(".*|/*|~*|file:*|dist/*|*.txt|*.toml|*.lock|pip|setuptools|wheel", word);
}

bool isFileName(std::string_view word) {
  if (fitsAny(".|./*|../*|*/|:/*|Makefile|Dockerfile|Gemfile", word) || contains(word, "*")) return true;
  if (fitsAny("dependabot/*|renovate/*|origin/*|feature/*|feat/*|fix/*|chore/*|release/*", word))
    return false;
  const auto dot = word.rfind('.');
  if (dot == std::string_view::npos) return false;
  const std::string_view ending = word.substr(dot + 1);
  return !ending.empty() && ending != "x" &&
         std::ranges::all_of(ending, [](char c) { return c >= 'a' && c <= 'z'; });
}

bool isSecretName(std::string_view word) {
  if (fitsAny("*public_key|*pub_key|*cache_key|*primary_key|*sort_key|*partition_key|*project_key", word))
    return false;
  return fitsAny(
      "*token|*secret|*secret_*|*password|*passwd|*_pass|*api_key|*apikey|*_key|*access_key*|*credentials|"
      "*_pat|database_url",
      word);
}

constexpr auto kWordKinds = std::to_array<WordKind>({
    {"LOCAL", "An address of this machine, such as `localhost:3000`", isLocalAddress},
    {"URL", "A URL of another machine", isRemoteUrl},
    {"FOREIGN", "A URL of another machine that is not an ecosystem's own registry", isForeignRegistry},
    {"REMOTE", "A place on another machine, such as `host:path` or `s3://bucket`", isRemotePlace},
    {"SOURCE", "A URL or a repository, such as `github:user/name`", isCodeAddress},
    {"PACKAGE", "Anything but a local path, a list of requirements, or Python's own installers",
     isPackageName},
    {"FILE", "What looks like a path and not like a branch", isFileName},
    {"SECRET", "A name such as `API_KEY`, `GITHUB_TOKEN` or `DB_PASSWORD`", isSecretName},
});

}  // namespace

bool matchesPattern(std::string_view pattern, std::string_view text) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;  // Only the last star is ever tried again.
  std::size_t resume = 0;
  for (std::size_t read = 0; read < text.size();) {
    // The slash in the text is left for the pattern's second one, so that there may be no folder between.
    if (text[read] == '/' && pattern.substr(at).starts_with("/**/")) at += 2;
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      resume = read;
      if (at == pattern.size()) return true;
    } else if (at < pattern.size() &&
               (pattern[at] == '?' || foldedCase(pattern[at]) == foldedCase(text[read]))) {
      ++at;
      ++read;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      read = ++resume;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

std::span<const WordKind> wordKinds() {
  return kWordKinds;
}

bool fitsAny(std::string_view patterns, std::string_view word) {
  while (!patterns.empty()) {
    const std::string_view pattern = takeUntil(patterns, '|');
    const auto* kind = std::ranges::find(kWordKinds, pattern, &WordKind::name);
    if (kind != kWordKinds.end() ? kind->fits(word) : matchesPattern(pattern, word)) return true;
  }
  return false;
}

}  // namespace tacet
