// Beside its tarballs, AMD serves an index.html whose script holds the listing:
//
//     const files = [{"name": "therock-dist-linux-gfx1151-7.10.0a20251103.tar.gz", "mtime": 1762160000.0},
//     …];
//
// A mirror may serve a web server's own index or an S3 listing. In all of them a file name stands between
// quotes, brackets or slashes, so the page is cut at those and each piece is compared with the pattern.
#include "source/fetch/latest.h"

#include <tuple>

#include "base/containers.h"
#include "base/error.h"
#include "base/url.h"
#include "source/fetch/download.h"

namespace rocroot {
namespace {

constexpr uint64_t largest_listing = 64 << 20;

// 7.10.0, 7.10.0rc1 or the nightly 7.10.0a20251103.
struct ReleaseVersion {
  std::vector<uint64_t> numbers;
  std::string stage;  // "a", "b" or "rc"; empty for a final release
  uint64_t stage_number = 0;

  // Nightlies have been both "rc" and "a", so their dates decide before their stages do.
  auto rank() const {
    constexpr uint64_t smallest_date = 20'000'000;
    const uint64_t date = stage_number >= smallest_date ? stage_number : UINT64_MAX;
    return std::tuple(numbers, stage.empty(), date, stage, stage_number);
  }
};

std::optional<ReleaseVersion> parse_release_version(std::string_view text) {
  ReleaseVersion version;
  const std::string_view numbers = text.substr(0, text.find_first_not_of("0123456789."));
  for (const std::string_view part : split(numbers, '.')) {
    const auto number = parse_number(part);
    if (!number) return std::nullopt;
    version.numbers.push_back(*number);
  }
  const std::string_view rest = text.substr(numbers.size());
  if (rest.empty()) return version;
  version.stage = rest.substr(0, rest.find_first_of("0123456789"));
  const auto stage_number = parse_number(rest.substr(version.stage.size()));
  if (!stage_number || !contains(Strings{"a", "b", "rc"}, version.stage)) return std::nullopt;
  version.stage_number = *stage_number;
  return version;
}

std::string download_page(const std::string& url, const FetchOptions& options) {
  Download download({url, options});
  std::string page;
  std::string block(256 << 10, '\0');
  while (const size_t count = download.read_at(page.size(), block)) {
    page.append(block, 0, count);
    if (page.size() > largest_listing) fail("it is past the limit of {}", format_size(largest_listing));
  }
  // S3 lists the first thousand names, which need not include the newest.
  if (has(page, "<IsTruncated>true")) fail("it holds only the start of the listing");
  return page;
}

// `folder` ends in a slash.
Strings names_in_remote_folder(const std::string& folder, std::string_view query,
                               const FetchOptions& options) {
  if (options.offline) fail("--offline forbids reading the listing at {}", printable(redact_url(folder)));
  Strings problems;
  for (const char* page : {"index.html", ""}) {
    const std::string url = folder + page + std::string(query);
    try {
      Strings names = words(download_page(url, options), "\"'<>/?= \t\r\n");
      for (std::string& name : names) name = unescape_url_part(name);
      return names;
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::machine) throw;
      problems.push_back(fmt::format("{}: {}", printable(redact_url(url)), error.message()));
    }
  }
  fail("cannot read the listing of releases\n  {}", join(problems, "\n  "));
}

Strings names_in_local_folder(const std::string& folder) {
  Strings names;
  std::error_code error;
  for (const auto& child : fs::directory_iterator(folder.empty() ? "." : folder, error))
    names.push_back(child.path().filename());
  if (error) fail("cannot list {}: {}", printable(folder), error.message());
  return names;
}

// The text that stands in `name` where the placeholder stands in `pattern`, which may have it twice.
std::optional<std::string> version_in_name(const std::string& name, std::string_view pattern) {
  const size_t start = pattern.find(version_placeholder);
  const size_t fixed_size = replace_all(pattern, version_placeholder, "").size();
  const size_t occurrences = (pattern.size() - fixed_size) / std::string_view(version_placeholder).size();
  if (name.size() <= fixed_size) return std::nullopt;
  std::string version = name.substr(start, (name.size() - fixed_size) / occurrences);
  if (replace_all(pattern, version_placeholder, version) != name) return std::nullopt;
  return version;
}

}  // namespace

std::string latest_version(const Source& pattern, const std::string& current, const FetchOptions& options) {
  const std::string_view path = pattern.is_remote() ? before(pattern.location, "?") : pattern.location;
  const auto url = parse_url(pattern.location);
  if (!has(pattern.is_remote() && url ? url->path : path, version_placeholder))
    fail("the version is not in the path of the source's URL, so no listing can tell the latest");
  const auto pinned = parse_release_version(current);
  if (!pinned)
    fail("cannot tell which versions come after '{}'; give the version itself", printable(current));

  // The first name that holds the version is listed. It may be that of a folder.
  const std::string folder(path.substr(0, path.rfind('/', path.find(version_placeholder)) + 1));
  std::string name_pattern(before(path.substr(folder.size()), "/"));
  Strings names;
  if (pattern.is_remote()) {
    name_pattern = unescape_url_part(name_pattern);
    names = names_in_remote_folder(folder, pattern.location.substr(path.size()), options);
  } else {
    names = names_in_local_folder(folder);
  }

  std::string latest_text = current;
  ReleaseVersion latest = *pinned;
  bool lists_any = false;
  for (const std::string& name : names) {
    const auto text = version_in_name(name, name_pattern);
    const auto version = text ? parse_release_version(*text) : std::nullopt;
    if (!version) continue;
    // A page holds other numbers too, such as sizes, and the pattern may be nothing but the version.
    if (version->numbers.size() == 1 && pinned->numbers.size() > 1) continue;
    if (name == *text && version->numbers.size() != pinned->numbers.size()) continue;
    lists_any = true;
    const bool is_less_stable = pinned->stage.empty() && !version->stage.empty();
    if (is_less_stable || version->rank() <= latest.rank()) continue;
    latest = *version;
    latest_text = *text;
  }
  if (!lists_any) {
    fail("{} lists nothing named {}", printable(redact_url(folder.empty() ? "." : folder)),
         printable(replace_all(name_pattern, version_placeholder, "VERSION")));
  }
  return latest_text;
}

}  // namespace rocroot
