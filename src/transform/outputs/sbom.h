// Writes an output's software bill of materials, in CycloneDX.
#pragma once

#include "model/manifest.h"
#include "model/package.h"
#include "transform/workspace/workspace.h"

namespace rocroot {

// The packages of the machine that libraries were copied from, by the libraries' SONAMEs.
using HostPackages = std::map<std::string, Package>;

// It lists the workspace's binaries with their hashes, so it comes after the last edit. `release` says where
// they came from; its tree is not read.
void add_sbom(Workspace& workspace, const Manifest& release, const std::string& output_name,
              const HostPackages& host_packages = {});

}  // namespace rocroot
