// The formats are those of Python's "Binary distribution format" and "Recording installed projects".
#include "formats/wheel/metadata.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Base64.h>

#include "base/containers.h"
#include "model/packaging.h"
#include "model/tree/resolve.h"

namespace rocroot {
namespace {

// The rows of a CSV text. A field in quotes may hold commas, line ends and doubled quotes.
std::vector<Strings> csv_rows(std::string_view text) {
  std::vector<Strings> rows{{""}};
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"' && is_quoted && text.substr(i + 1).starts_with('"')) {
      rows.back().back() += text[++i];
    } else if (c == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && c == ',') {
      rows.back().emplace_back();
    } else if (!is_quoted && (c == '\n' || c == '\r')) {
      rows.push_back({""});
    } else {
      rows.back().back() += c;
    }
  }
  std::erase(rows, Strings{""});
  return rows;
}

std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos ? text
                                                            : '"' + replace_all(text, "\"", "\"\"") + '"';
}

std::string record_hash(const Content& content) {
  const std::string encoded = llvm::encodeBase64(llvm::fromHex(sha256_of(content)));
  return "sha256=" + replace_all(replace_all(before(encoded, "="), "+", "-"), "/", "_");
}

// RECORD, and its signatures, cannot have their hashes in it.
bool is_record_file(const TreePath& path, const TreePath& dist_info) {
  return path.parent() == dist_info && before(path.name(), ".") == "RECORD";
}

std::string read_wheel_file(const Tree& wheel, const TreePath& path) {
  const Entry* entry = wheel.find(path);
  if (!entry || !entry->is_file()) fail("it has no {}", shown(path));
  return read_content(*entry->content);
}

// Empty if the row is right.
std::string fault_in_row(const Strings& row, const Content& content) {
  if (row.size() != 3) return "has a row in RECORD that is not PATH,HASH,SIZE";
  // Some published wheels give no hash, and pip installs them. Such a file is checked by its size.
  const bool has_other_hash =
      row[1].starts_with("sha256=") && before(row[1].substr(7), "=") != record_hash(content).substr(7);
  const bool has_other_size = !row[2].empty() && parse_number(row[2]) != content.size;
  return has_other_hash || has_other_size ? "is not the file that RECORD lists" : "";
}

struct Platform {
  std::string glibc;  // empty for one that promises nothing
  std::string machine;
};

std::optional<Platform> linux_platform(const std::string& tag) {
  const std::string family(before(tag, "_"));
  const std::string_view rest = after(tag, "_");
  if (family == "linux") return Platform{"", std::string(rest)};
  if (const Yaml* glibc = packaging_data().at("manylinux-aliases").find(family))
    return Platform{glibc->text(), std::string(rest)};
  if (family != "manylinux") return std::nullopt;
  const std::string_view from_minor = after(rest, "_");
  return Platform{fmt::format("{}.{}", before(rest, "_"), before(from_minor, "_")),
                  std::string(after(from_minor, "_"))};
}

// A manylinux tag also promises a C++ runtime as new as that of the systems which have its glibc.
std::string oldest_glibc_for(const Floors& floors) {
  std::string glibc;
  for (const auto& [release, runtimes] : packaging_data().at("manylinux").members()) {
    glibc = release->text();
    const auto is_enough = [&runtimes = runtimes](const auto& floor) {
      const Yaml* promised = runtimes->find(floor.first);
      return !promised || !version_less(promised->text(), floor.second);
    };
    if (all_of(floors, is_enough)) break;
  }
  const std::string* asked = lookup(floors, "GLIBC");
  return asked && version_less(glibc, *asked) ? *asked : glibc;
}

}  // namespace

WheelName WheelName::parse(const std::string& file_name) {
  const Strings parts = words(fs::path(file_name).stem().native(), "-");
  if (parts.size() != 5 && parts.size() != 6)
    fail("pip cannot install {}: a wheel's name is NAME-VERSION-PYTHON-ABI-PLATFORM.whl",
         printable(file_name));
  const auto tags = parts.end() - 3;
  return {parts[0], join({parts.begin() + 1, tags}, "-"), words(tags[0], "."), words(tags[1], "."),
          words(tags[2], ".")};
}

std::string WheelName::file_name() const {
  return fmt::format("{}-{}-{}-{}-{}.whl", distribution, version, join(pythons, "."), join(abis, "."),
                     join(platforms, "."));
}

TreePath dist_info_of(const Tree& wheel) {
  const std::vector<TreePath> folders = dist_info_folders(wheel);
  if (folders.size() != 1) fail("a wheel has one .dist-info folder, and this has {}", folders.size());
  return folders[0];
}

void check_record(const Tree& wheel) {
  const TreePath dist_info = dist_info_of(wheel);
  read_wheel_file(wheel, dist_info / "WHEEL");
  std::map<std::string, Strings> rows;
  for (const Strings& row : csv_rows(read_wheel_file(wheel, dist_info / "RECORD"))) {
    if (!row[0].ends_with('/')) rows[row[0].starts_with("./") ? row[0].substr(2) : row[0]] = row;
  }
  Strings faults;
  for (const auto& [path, entry] : wheel) {
    const auto row = rows.extract(path.str());
    if (!entry.is_file() || is_record_file(path, dist_info)) continue;
    const std::string fault = row ? fault_in_row(row.mapped(), *entry.content) : "is not in RECORD";
    if (!fault.empty()) faults.push_back(shown(path) + " " + fault);
  }
  for (const auto& [path, row] : rows)
    faults.push_back(printable(path) + " is in RECORD, and not in the wheel");
  if (!faults.empty())
    fail_with_hint("its RECORD is wrong: " + join_some(faults, 5),
                   "build the wheel again; if you edited it, `wheel pack` writes a new RECORD");
}

std::string record_of(const Tree& wheel) {
  const TreePath dist_info = dist_info_of(wheel);
  std::string record;
  for (const auto& [path, entry] : wheel) {
    if (entry.is_file() && !is_record_file(path, dist_info))
      record +=
          fmt::format("{},{},{}\n", csv_field(path.str()), record_hash(*entry.content), entry.content->size);
  }
  return record + csv_field((dist_info / "RECORD").str()) + ",,\n";
}

Strings sdk_wheels_required(const Tree& wheel) {
  const std::vector<TreePath> folders = dist_info_folders(wheel);
  const Entry* metadata = folders.size() == 1 ? wheel.find(folders[0] / "METADATA") : nullptr;
  if (!metadata || !metadata->is_file()) return {};
  const std::string text = lower(read_content(*metadata->content));
  Strings wheels;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) break;  // the description follows
    // pip installs an extra only when it is asked to.
    if (!line.starts_with("requires-dist:") || has(after(line, ";"), "extra")) continue;
    const std::string requirement = replace_all(trim(before(after(line, ":"), ";")), "_", "-");
    const std::string name = requirement.substr(0, requirement.find_first_of(" [(<>=!~@"));
    const bool has_libraries = name.starts_with("rocm-sdk-libraries") ||
                               (name == "rocm" && has(before(after(requirement, "["), "]"), "libraries"));
    if (name == "rocm" || name == "rocm-sdk-core" || has_libraries) add_once(wheels, "core");
    if (has_libraries) add_once(wheels, "libraries");
  }
  return wheels;
}

Strings platforms_for(const Strings& claimed, const Floors& floors) {
  const std::string glibc = oldest_glibc_for(floors);
  Strings platforms;
  std::string machine;
  for (const std::string& tag : claimed) {
    const std::optional<Platform> platform = linux_platform(tag);
    if (!platform && !floors.empty())
      fail("the wheel is tagged {}, and ROCm needs a wheel for Linux with glibc", printable(tag));
    const bool stays = !platform || !version_less(platform->glibc, glibc);
    if (stays) platforms.push_back(tag);
    if (platform) machine = platform->machine;
  }
  if (platforms.empty())
    platforms.push_back(
        fmt::format("manylinux_{}_{}_{}", before(glibc, "."), before(after(glibc, "."), "."), machine));
  return platforms;
}

std::string with_tags(std::string_view wheel_file, const WheelName& name) {
  std::string text;
  for (const std::string& line : words(wheel_file, "\r\n")) {
    if (!lower(line).starts_with("tag:")) text += line + '\n';
  }
  for (const std::string& python : name.pythons) {
    for (const std::string& abi : name.abis) {
      for (const std::string& platform : name.platforms)
        text += fmt::format("Tag: {}-{}-{}\n", python, abi, platform);
    }
  }
  return text;
}

}  // namespace rocroot
