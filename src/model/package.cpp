// The forms of the names:
//
//   NAME_VERSION_ARCH.deb                 apt writes an epoch's colon as %3a
//   NAME-VERSION-RELEASE.ARCH.rpm
//   NAME-VERSION-PYTHON-ABI-PLATFORM.whl
//   NAME_COMPONENT_GPUS.tar.xz            one of TheRock's artifacts, such as blas_lib_gfx94X-dcgpu.tar.xz
#include "model/package.h"

#include "base/yaml.h"

namespace rocroot {
namespace {

Package from_fields(Package::Kind kind, std::string_view stem, std::string_view separator) {
  return {kind, std::string(before(stem, separator)), std::string(before(after(stem, separator), separator))};
}

Package rpm_named(std::string_view stem) {
  Strings fields = words(stem.substr(0, stem.rfind('.')), "-");
  if (fields.size() < 3) return {Package::Kind::rpm, std::string(stem)};
  const std::string version = join({fields.end() - 2, fields.end()}, "-");
  fields.resize(fields.size() - 2);
  return {Package::Kind::rpm, join(fields, "-"), version};
}

}  // namespace

std::optional<Package> package_named(std::string_view file_name) {
  const std::string_view stem = file_name.substr(0, file_name.rfind('.'));
  if (file_name.ends_with(".deb")) return from_fields(Package::Kind::deb, replace_all(stem, "%3a", ":"), "_");
  if (file_name.ends_with(".rpm")) return rpm_named(stem);
  if (file_name.ends_with(".whl")) return from_fields(Package::Kind::wheel, stem, "-");
  for (const std::string& component : embedded_yaml("licences.yaml").texts("artifact-components")) {
    const std::string_view name = before(file_name, "_" + component + "_");
    if (name != file_name && has(file_name, ".tar."))
      return Package{Package::Kind::artifact, std::string(name)};
  }
  return std::nullopt;
}

bool is_licence_name(std::string_view file_name) {
  static const Strings names = embedded_yaml("licences.yaml").texts("names");
  return any_wildcard_match(names, lower(file_name));
}

}  // namespace rocroot
