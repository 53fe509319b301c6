// The files that describe a Python wheel: its name, METADATA, WHEEL and RECORD.
#pragma once

#include "model/results/release_summary.h"
#include "model/tree/tree.h"

namespace rocroot {

inline bool is_wheel_file(const fs::path& path) { return path.extension() == ".whl"; }

// NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl, where the last three may each be several, joined by dots.
struct WheelName {
  std::string distribution;
  std::string version;  // with the build number, if there is one
  Strings pythons;
  Strings abis;
  Strings platforms;

  // Throws if the name has another form.
  static WheelName parse(const std::string& file_name);
  std::string file_name() const;
};

// Throws unless the tree has just one.
TreePath dist_info_of(const Tree& wheel);

// Throws, naming them, if RECORD lacks files of the wheel, or has files or hashes that the wheel does not.
void check_record(const Tree& wheel);
std::string record_of(const Tree& wheel);

// The wheels of AMD's rocm-sdk that pip installs with this one: "core", and perhaps "libraries".
Strings sdk_wheels_required(const Tree& wheel);

// The platforms to tag a wheel with, if its files ask this much of the host. Those of `claimed` that are true
// stay, and a plain linux_x86_64 becomes manylinux.
Strings platforms_for(const Strings& claimed, const Floors& floors);
// The text of a WHEEL file, with the tags of this name.
std::string with_tags(std::string_view wheel_file, const WheelName& name);

}  // namespace rocroot
