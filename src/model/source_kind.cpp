#include "model/source_kind.h"

#include <map>

#include "base/containers.h"
#include "base/text.h"

namespace rocroot {

SourceKind source_kind(std::string_view path) {
  using enum SourceKind;
  static const std::map<std::string, SourceKind> by_suffix{
      {".c", c},          {".cc", cxx},       {".cp", cxx},       {".cpp", cxx},     {".cxx", cxx},
      {".c++", cxx},      {".cppm", cxx},     {".hip", hip},      {".cu", cuda},     {".cl", opencl},
      {".h", header},     {".hh", header},    {".hpp", header},   {".hxx", header},  {".cuh", header},
      {".inc", fragment}, {".inl", fragment}, {".ipp", fragment}, {".tpp", fragment}};
  // The only suffix whose case matters.
  if (path.ends_with(".C")) return cxx;
  const size_t dot = path.rfind('.');
  const SourceKind* kind =
      dot == std::string_view::npos ? nullptr : lookup(by_suffix, lower(path.substr(dot)));
  return kind ? *kind : other;
}

bool is_compiled(SourceKind kind) {
  return kind != SourceKind::other && kind != SourceKind::header && kind != SourceKind::fragment;
}

}  // namespace rocroot
