// The format is CycloneDX 1.6. Each binary is a component, with the hash of the bytes that ship, and with its
// source as its ancestor. There is no time or serial number, so the same output gives the same file.
#include "transform/outputs/sbom.h"

#include "base/containers.h"
#include "base/json.h"
#include "base/url.h"
#include "model/facts/library_names.h"
#include "model/facts/rocm_libraries.h"
#include "transform/outputs/licences.h"

namespace rocroot {
namespace {

struct SbomHash {
  std::string content;
  std::string algorithm = "SHA-256";

  static void fields(auto& self, auto& field) {
    field("alg", self.algorithm);
    field("content", self.content);
  }
};

// {"license": {"id": "MIT"}}, or with "name" for one that has no SPDX identifier.
using SbomLicence = std::map<std::string, std::map<std::string, std::string>>;
// {"name": ..., "value": ...}
using SbomProperty = std::map<std::string, std::string>;

struct SbomComponent {
  std::string type;
  std::string name;
  std::string version;
  std::string reference;
  std::string package_url;
  std::vector<SbomHash> hashes;
  std::vector<SbomLicence> licences;
  std::map<std::string, std::vector<SbomComponent>> pedigree;
  std::vector<SbomProperty> properties;

  static void fields(auto& self, auto& field) {
    field("type", self.type);
    field("name", self.name);
    field.optional("version", self.version);
    field.optional("bom-ref", self.reference);
    field.optional("purl", self.package_url);
    field.optional("hashes", self.hashes);
    field.optional("licenses", self.licences);
    field.optional("pedigree", self.pedigree);
    field.optional("properties", self.properties);
  }
};

struct SbomDocument {
  std::map<std::string, SbomComponent> metadata;
  std::vector<SbomComponent> components;

  static void fields(auto& self, auto& field) {
    field("bomFormat", "CycloneDX");
    field("specVersion", "1.6");
    field("version", 1);
    field("metadata", self.metadata);
    field("components", self.components);
  }
};

// The `License:` of each `Files:` paragraph, but for those of Debian's own packaging, which does not ship.
Strings licences_in_debian_copyright(std::string_view text) {
  Strings names;
  bool is_about_shipped_files = false;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty()) is_about_shipped_files = false;
    if (line.starts_with("Files:")) is_about_shipped_files = !trim(after(line, ":")).starts_with("debian/");
    if (!line.starts_with("License:") || !is_about_shipped_files) continue;
    // A choice of licences stays one name.
    const std::string_view named = trim(after(line, ":"));
    append(names,
           has(named, " or ") ? Strings{std::string(named)} : words(replace_all(named, " and ", "\n"), "\n"));
  }
  return names;
}

Strings licences_in(const TreePath& file, std::string_view text) {
  Strings names = text.starts_with("Format:") ? licences_in_debian_copyright(text) : Strings();
  if (!names.empty()) return names;
  const std::string plain = join(words(lower(text)), " ");
  for (const auto& [name, phrases] : embedded_yaml("licences.yaml").at("phrases").members()) {
    if (all_of(phrases->texts(), [&](const std::string& phrase) { return has(plain, phrase); }))
      names.push_back(name->text());
  }
  // A text with several licences may well have others that are not known here.
  if (names.size() != 1) names.push_back("see " + file.str());
  return names;
}

SbomLicence licence_named(const std::string& name) {
  for (const auto& [identifier, others] : embedded_yaml("licences.yaml").at("spdx").members()) {
    if (lower(identifier->text()) == lower(name) || contains(others->texts(), name))
      return {{"license", {{"id", identifier->text()}}}};
  }
  return {{"license", {{"name", name}}}};
}

// Where a package came from is not known, so the URL names no distribution.
std::string package_url_of(const Package& package) {
  if (package.version.empty()) return "";
  const bool is_wheel = package.kind == Package::Kind::wheel;
  return fmt::format("pkg:{}/{}@{}", is_wheel ? "pypi" : "generic",
                     escape_url_part(is_wheel ? replace_all(lower(package.name), "_", "-") : package.name),
                     escape_url_part(package.version));
}

class SbomWriter {
 public:
  SbomWriter(const Manifest& manifest, const HostPackages& host_packages, std::optional<Package> wheel)
      : manifest_(manifest), host_packages_(host_packages), wheel_(std::move(wheel)), licences_(manifest) {}

  std::vector<SbomComponent> components() {
    std::vector<TreePath> paths;
    std::set<const ManifestSource*> listed_sources;
    for (const auto& [path, entry] : manifest_.tree.notable()) {
      if (!elf_of(entry) && !(entry.is_file() && is_kpack_file(path))) continue;
      paths.push_back(path);
      listed_sources.insert(source_of(manifest_, *entry.content));
    }
    std::vector<const Content*> texts;
    std::vector<TreePath> of_other_sources;
    for (const auto& [path, entry] : manifest_.tree) {
      if (!entry.is_file()) continue;
      if (is_licence_name(path.name())) texts.push_back(entry.content.get());
      const ManifestSource* source = source_of(manifest_, *entry.content);
      if (source && !source->file.empty() && listed_sources.insert(source).second)
        of_other_sources.push_back(path);
    }
    prefetch_contents(texts);

    std::vector<SbomComponent> all;
    for (const TreePath& path : paths) all.push_back(binary_component(path));
    // A source that gives only headers or data is a component itself.
    for (const TreePath& path : of_other_sources) {
      all.push_back(source_component(*source_of(manifest_, *manifest_.tree.at(path).content)));
      add_licences_of(path, all.back());
    }
    return all;
  }

 private:
  std::optional<Package> package_of(const TreePath& path) const {
    const Entry& entry = manifest_.tree.at(path);
    if (const ManifestSource* source = source_of(manifest_, *entry.content))
      return package_named(source->file);
    if (entry.is_users()) return wheel_;
    const Package* host = elf_of(entry) ? lookup(host_packages_, soname_of(path, *elf_of(entry))) : nullptr;
    return host ? std::optional(*host) : std::nullopt;
  }

  // A library of another project in a release, such as libz, has only the version in its name.
  std::string version_without_package(const TreePath& path) const {
    const Entry& entry = manifest_.tree.at(path);
    const std::string of_release = entry.content->origin == Origin::release ? manifest_.toolchain.rocm : "";
    const std::string own = library_of(path, entry) ? library_version(path.name()) : "";
    const bool is_of_rocm = is_rocm_library(path, entry) && !has(path.name(), "rocm_sysdeps");
    const std::string& version = own.empty() || (is_of_rocm && !of_release.empty()) ? of_release : own;
    return version.empty() ? "unknown" : version;
  }

  SbomComponent source_component(const ManifestSource& source) const {
    const std::optional<Package> package = package_named(source.file);
    SbomComponent component{.type = "file", .name = source.file, .version = manifest_.toolchain.rocm};
    if (package && !package->version.empty()) component.version = package->version;
    if (package) component.package_url = package_url_of(*package);
    if (!source.sha256.empty()) component.hashes = {{source.sha256}};
    return component;
  }

  SbomComponent binary_component(const TreePath& path) {
    const Entry& entry = manifest_.tree.at(path);
    const ElfFacts* elf = elf_of(entry);
    const std::optional<Package> package = package_of(path);
    SbomComponent component{
        .type = elf && elf->is_program ? "application" : "library",
        .name = elf ? soname_of(path, *elf) : std::string(path.name()),
        .version = package && !package->version.empty() ? package->version : version_without_package(path),
        .reference = path.str(),
        .package_url = package ? package_url_of(*package) : "",
        .hashes = {{sha256_of(*entry.content)}}};
    if (const ManifestSource* source = source_of(manifest_, *entry.content); source && !source->file.empty())
      component.pedigree["ancestors"] = {source_component(*source)};
    add_licences_of(path, component);
    return component;
  }

  void add_licences_of(const TreePath& path, SbomComponent& component) {
    for (const TreePath& file : licences_.of(path)) {
      const Resolution real = resolve(manifest_.tree, file);
      const auto [names, is_new] = names_by_file_.try_emplace(real.path);
      if (is_new) names->second = licences_in(real.path, open_content(*real.entry->content).bytes());
      for (const std::string& name : names->second) add_once(component.licences, licence_named(name));
      component.properties.push_back({{"name", "rocroot:licence-file"}, {"value", real.path.str()}});
    }
    if (component.licences.empty()) component.licences = {licence_named("NOASSERTION")};
  }

  const Manifest& manifest_;
  const HostPackages& host_packages_;
  const std::optional<Package> wheel_;
  const Licences licences_;
  std::map<TreePath, Strings> names_by_file_;
};

}  // namespace

void add_sbom(Workspace& workspace, const Manifest& release, const std::string& output_name,
              const HostPackages& host_packages) {
  const Manifest manifest{.source = release.source,
                          .sources = release.sources,
                          .toolchain = release.toolchain,
                          .tree = workspace.tree()};
  TreePath folder;
  std::optional<Package> wheel;
  SbomComponent product{.type = "application", .name = output_name};
  for (const TreePath& top : manifest.tree.children({})) {
    if (!top.str().ends_with(".dist-info") || !manifest.tree.find(top / "WHEEL")) continue;
    folder = top / "sboms";  // PEP 770
    wheel = package_named(replace_all(top.str(), ".dist-info", ".whl"));
    product = {.type = "library",
               .name = wheel->name,
               .version = wheel->version,
               .package_url = package_url_of(*wheel)};
  }
  const SbomDocument document{{{"component", product}},
                              SbomWriter(manifest, host_packages, wheel).components()};
  workspace.actor = "sbom";
  workspace.write(folder / "rocroot.cdx.json", to_json(document), 0644);
}

}  // namespace rocroot
