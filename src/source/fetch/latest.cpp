// Beside its tarballs, AMD serves an index.html whose script holds the listing:
//
//     const files = [{"name": "therock-dist-linux-gfx1151-7.10.0a20251103.tar.gz", "mtime": 1762160000.0},
//     …];
//
// A mirror may serve a web server's own index or an S3 listing. In all of them a file name stands between
// quotes, brackets or slashes, so the page is cut at those and each piece is compared with the pattern. A
// folder's name may be no more than a version, as a server's footer has too, so it must stand as an entry.
#include "source/fetch/latest.h"

#include <chrono>
#include <tuple>

#include "base/containers.h"
#include "base/error.h"
#include "base/url.h"
#include "source/fetch/download.h"

namespace rocroot {
namespace {

constexpr uint64_t largest_listing = 64 << 20;

// As in TheRock's docs/packaging/versioning.md: 7.10.0, 7.10.0rc1, 7.14.0.post1, the nightly 7.10.0a20251103,
// or one of those with a label, as in 10.1.0a20260811+bkc.20260814 or 10.0.0+asan.
struct ReleaseVersion {
  std::vector<uint64_t> numbers;
  std::string stage;  // "a", "b" or "rc"; empty for a final release
  uint64_t stage_number = 0;
  uint64_t post = 0;
  Strings label_words;
  std::vector<uint64_t> label_numbers;

  // Nightlies have been both "rc" and "a", so their dates decide before their stages do.
  auto rank() const {
    return std::tuple(numbers, stage.empty(), date().value_or(UINT64_MAX), stage, stage_number, post,
                      label_numbers);
  }
  // As YYYYMMDD.
  std::optional<uint64_t> date() const {
    constexpr uint64_t smallest_date = 20'000'000;
    return stage_number >= smallest_date ? std::optional(stage_number) : std::nullopt;
  }
  // Whether a recipe that pins `pinned` may move to this.
  bool is_in_line_of(const ReleaseVersion& pinned) const {
    // A name holds other numbers too, such as a date.
    if (numbers.size() == 1 && pinned.numbers.size() > 1) return false;
    return label_words == pinned.label_words && (stage.empty() || !pinned.stage.empty());
  }
};

std::optional<ReleaseVersion> parse_release_version(std::string_view whole) {
  ReleaseVersion version;
  for (const std::string& part : words(after(whole, "+"), ".")) {
    const auto number = parse_number(part);
    number ? version.label_numbers.push_back(*number) : version.label_words.push_back(part);
  }
  const std::string_view text = before(before(whole, "+"), ".post");
  if (has(whole, ".post")) version.post = parse_number(after(before(whole, "+"), ".post")).value_or(0);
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

// The last name of each link that stays on the server, S3 prefix and JSON entry. A page of plain text is all
// entries.
Strings entries_of_page(const std::string& page, const std::string& folder) {
  if (page.find_first_of("<{") == std::string::npos) return words(page, "\"/ \t\r\n");
  Strings names;
  for (const std::string_view mark : {"href=", "HREF=", "<Prefix>", "\"name\":", "\"uri\":"}) {
    for (std::string_view rest = after(page, mark); !rest.empty(); rest = after(rest, mark)) {
      const std::string_view value = rest.substr(std::min(rest.size(), rest.find_first_not_of("\"' ")));
      const std::string_view target = value.substr(0, value.find_first_of("\"'<>?# "));
      const Strings parts = words(target, "/");
      if (!parts.empty() && (!has(target, "//") || target.starts_with(folder))) names.push_back(parts.back());
    }
  }
  return names;
}

// `folder` ends in a slash.
Strings names_in_remote_folder(const std::string& folder, std::string_view query,
                               const std::string& name_pattern, bool is_file, const FetchOptions& options) {
  if (options.offline) fail("--offline forbids reading the listing at {}", printable(redact_url(folder)));
  Strings pages{"index.html", ""};
  if (name_pattern.ends_with(".whl")) {
    // A package index may keep its files at the top, and list them on each project's page.
    const std::string project = lower(replace_all(before(name_pattern, "-"), "_", "-"));
    append(pages, Strings{project + "/index.html", project + "/"});
  }
  Strings problems;
  std::optional<Strings> names;
  for (const std::string& page : pages) {
    const std::string url = folder + page + std::string(query);
    try {
      const std::string text = download_page(url, options);
      names = is_file ? words(text, "\"'<>/?#= \t\r\n") : entries_of_page(text, folder);
    } catch (const Error& error) {
      if (error.cause() == Error::Cause::machine) throw;
      problems.push_back(fmt::format("{}: {}", printable(redact_url(url)), error.message()));
      continue;
    }
    for (std::string& name : *names) name = unescape_url_part(name);
    if (any_of(*names,
               [&](const std::string& name) { return version_in_name(name, name_pattern).has_value(); }))
      break;
  }
  if (!names) fail("cannot read the listing of releases\n  {}", join(problems, "\n  "));
  return *names;
}

Strings names_in_local_folder(const std::string& folder) {
  Strings names;
  std::error_code error;
  for (const auto& child : fs::directory_iterator(folder.empty() ? "." : folder, error))
    names.push_back(child.path().filename());
  if (error) fail("cannot list {}: {}", printable(folder), error.message());
  return names;
}

// AMD renames a family of GPUs now and then, and leaves its old files in the listing. So this looks for a
// newer version under a name that differs only in what comes before the version. The most alike is best.
std::optional<std::string> newer_under_other_name(const Strings& names, const std::string& pattern,
                                                  const ReleaseVersion& latest) {
  const std::string ending(after(pattern, version_placeholder));
  std::optional<std::pair<std::pair<size_t, decltype(latest.rank())>, std::string>> best;
  for (const std::string& name : names) {
    if (!name.ends_with(ending)) continue;
    const std::string_view stem = std::string_view(name).substr(0, name.size() - ending.size());
    const auto version = parse_release_version(stem.substr(stem.rfind('-') + 1));
    if (!version || !version->is_in_line_of(latest) || version->rank() <= latest.rank()) continue;
    const size_t shared =
        std::mismatch(name.begin(), name.end(), pattern.begin(), pattern.end()).first - name.begin();
    if (shared > 0) best = std::max(best, {{{shared, version->rank()}, name}});
  }
  return best ? std::optional(best->second) : std::nullopt;
}

// A host that has stopped getting nightlies goes on listing the old ones.
std::optional<std::string> doubt_about_age(const ReleaseVersion& latest) {
  using namespace std::chrono;
  constexpr days longest_usual_gap(30);
  if (!latest.date()) return std::nullopt;
  const auto date =
      static_cast<unsigned>(latest.label_numbers.empty() ? *latest.date() : latest.label_numbers[0]);
  const year_month_day built(year(static_cast<int>(date / 10000)), month(date / 100 % 100), day(date % 100));
  if (!built.ok()) return std::nullopt;
  const days age = floor<days>(system_clock::now()) - sys_days(built);
  if (age <= longest_usual_gap) return std::nullopt;
  return fmt::format("that nightly is {} days old, so this folder may no longer get new ones", age.count());
}

}  // namespace

Latest latest_version(const Source& pattern, const std::string& current, const FetchOptions& options) {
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
    names = names_in_remote_folder(folder, pattern.location.substr(path.size()), name_pattern,
                                   !has(path.substr(folder.size()), "/"), options);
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
    lists_any = true;
    if (!version->is_in_line_of(*pinned) || version->rank() <= latest.rank()) continue;
    latest = *version;
    latest_text = *text;
  }
  if (!lists_any) {
    fail("{} lists nothing named {}", printable(redact_url(folder.empty() ? "." : folder)),
         printable(replace_all(name_pattern, version_placeholder, "VERSION")));
  }
  Latest result{latest_text};
  if (const auto other = newer_under_other_name(names, name_pattern, latest))
    result.doubts.push_back(fmt::format(
        "{} is newer; if that is the new name of your file, change the URL with --url", printable(*other)));
  if (const auto doubt = doubt_about_age(latest)) result.doubts.push_back(*doubt);
  return result;
}

}  // namespace rocroot
