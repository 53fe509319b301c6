#include "formats/manifest/manifest.h"

#include "base/containers.h"
#include "base/json.h"
#include "base/zstd.h"
#include "formats/inspect/inspector.h"

namespace rocroot {
namespace {

constexpr uint64_t manifest_format = 1;
constexpr uint64_t largest_manifest = uint64_t{2} << 30;

struct StoredEntry {
  std::string path;
  EntryType type = EntryType::file;
  std::string mode;
  std::optional<uint64_t> size;
  std::string sha256;
  std::string target;
  std::string source;
  std::optional<Origin> origin;  // absent for a file of the release

  static void fields(auto& self, auto& field) {
    field("path", self.path);
    field("type", self.type);
    field.optional("mode", self.mode);
    field.optional("size", self.size);
    field.optional("sha256", self.sha256);
    field.optional("target", self.target);
    field.optional("source", self.source);
    field.optional("origin", self.origin);
  }
};

// What entries call their source, by Content::source. It is the file's name, with the source's number if an
// earlier source is another file of that name.
Strings source_labels(const std::vector<ManifestSource>& sources) {
  Strings labels{""};
  std::map<std::string, std::string> first_hash_by_name;
  for (const ManifestSource& source : sources) {
    const std::string& first_hash = first_hash_by_name.try_emplace(source.file, source.sha256).first->second;
    labels.push_back(first_hash == source.sha256 ? source.file
                                                 : fmt::format("{} ({})", source.file, labels.size()));
  }
  return labels;
}

StoredEntry stored_entry(const TreePath& path, const Entry& entry, const Strings& labels) {
  StoredEntry stored{.path = path.str(), .type = entry.type, .target = entry.target};
  if (!entry.is_link()) stored.mode = fmt::format("{:04o}", entry.mode);
  if (entry.is_file()) {
    stored.size = entry.content->size;
    stored.sha256 = entry.content->sha256;
    if (entry.content->source < labels.size()) stored.source = labels[entry.content->source];
    if (entry.content->origin != Origin::release) stored.origin = entry.content->origin;
  }
  return stored;
}

void write_entries(JsonWriter& out, const Tree& tree, const Strings& labels) {
  out.key("entries");
  out.open('[');
  for (const auto& [path, entry] : tree) {
    if (!is_utf8(path.str()) || !is_utf8(entry.target)) {
      fail(
          "the name or target of {} is not UTF-8, so a manifest cannot list it; leave it out with "
          "source.exclude",
          shown(path));
    }
    write_json(out, stored_entry(path, entry, labels));
  }
  out.close(']');
}

void write_facts(JsonWriter& out, const Tree& tree) {
  out.key("facts");
  out.open('{');
  for (const auto& [path, entry] : tree.notable()) {
    if (const FileFacts& facts = facts_of(entry); !facts.empty()) FieldWriter{out}(path.str(), facts);
  }
  out.close('}');
}

void check_facts(const FileFacts& facts) {
  if (!facts.elf) return;
  for (const ExportGroup& group : facts.elf->exports) {
    if (group.sizes.size() != (group.has_sizes() ? group.names.size() : 0))
      fail("symbols and sizes do not pair up");
  }
}

Tree read_entries(JsonValue root, bool with_facts, const Strings& labels) {
  std::map<std::string_view, std::shared_ptr<FileFacts>> facts;
  if (with_facts) {
    root.at("facts").for_each_member([&](std::string_view path, JsonValue value) {
      const auto read = std::make_shared<FileFacts>();
      read_json(value, *read);
      check_facts(*read);
      facts[path] = read;
    });
  }
  Tree tree;
  root.at("entries").for_each_item([&](JsonValue value) {
    StoredEntry stored;
    read_json(value, stored);
    Entry entry =
        stored.type == EntryType::symlink ? Entry::link(std::move(stored.target)) : Entry{stored.type};
    if (!entry.is_link()) {
      const auto mode = parse_number(stored.mode, 8);
      if (!mode || *mode > 0777) fail("{} has no valid mode", printable(stored.path));
      entry.mode = *mode;
    }
    if (entry.is_file()) {
      Content content{.size = stored.size.value_or(0), .sha256 = std::move(stored.sha256)};
      if (const auto* known = lookup(facts, stored.path)) content.facts = *known;
      content.origin = stored.origin.value_or(Origin::release);
      const auto label = std::find(labels.begin(), labels.end(), stored.source);
      if (label != labels.end()) content.source = label - labels.begin();
      entry.content = std::make_shared<const Content>(std::move(content));
    }
    tree.put(TreePath(stored.path), std::move(entry));
  });
  return tree;
}

}  // namespace

std::string manifest_json(const Manifest& manifest) {
  JsonWriter out;
  const FieldWriter field{out};
  out.open('{');
  field("format", manifest_format);
  Manifest::fields(manifest, field);
  write_entries(out, manifest.tree, source_labels(manifest.sources));
  write_facts(out, manifest.tree);
  out.close('}');
  return out.finish();
}

Manifest parse_manifest(std::string_view json, ManifestParts parts) {
  const JsonDocument document(json);
  check_format(document.root(), manifest_format);
  Manifest manifest{.gathered = {}};
  read_json(document.root(), manifest);
  for (const auto* rules : {&manifest.require.libraries, &manifest.require.files}) {
    if (any_of(*rules, [](const NameRule& rule) { return rule.any_of.empty(); }))
      fail("a requirement names nothing");
  }
  if (parts != ManifestParts::settings)
    manifest.tree =
        read_entries(document.root(), parts == ManifestParts::everything, source_labels(manifest.sources));
  return manifest;
}

Manifest read_manifest(const fs::path& path, ManifestParts parts) {
  return with_context(fmt::format("cannot read the manifest {}", printable(path.native())), [&] {
    const std::string bytes = read_file(path, largest_manifest);
    return is_zstd(bytes) ? parse_manifest(zstd_decompress(bytes, largest_manifest), parts)
                          : parse_manifest(bytes, parts);
  });
}

void write_manifest(const fs::path& path, std::string_view json) {
  make_folders(fs::absolute(path).parent_path());
  if (path.extension() == ".zst") {
    replace_file(path, zstd_compress(json));
  } else {
    replace_file(path, json);
  }
}

bool looks_like_manifest(std::string_view head) {
  try {
    const std::string text = is_zstd(head) ? zstd_decompress(head, 64) : std::string(head.substr(0, 64));
    return trim(text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text).starts_with('{');
  } catch (const Error&) {
    return false;  // the tar reader will say what is wrong with it
  }
}

}  // namespace rocroot
