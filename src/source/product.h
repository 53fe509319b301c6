// Tells what a user ships from a release of ROCm.
//
// A tree is a release if it says so: by a version file, HIP's header or a clang, by the manifest of a
// sysroot, or by being a deb or an rpm. Otherwise it is a product if a binary that is not ROCm's uses ROCm.
// What is left is a release, or a part of one, only if it has a release's folders.
#pragma once

#include "source/release.h"

namespace rocroot {

// What to make of a site-packages folder that holds both AMD's wheels and a user of them.
enum class SdkWheels { belong_to_product, are_the_release };

// A release is moved to its root, as place_source() does it. A product keeps its layout.
struct ReleaseOrProduct {
  PlacedTree placed;
  bool is_product = false;
};
ReleaseOrProduct place_release_or_product(const Tree& as_packed, const std::string& name, Container container,
                                          SdkWheels sdk_wheels);

// Sets what a manifest says of a product, from its tree.
void mark_as_product(Manifest& manifest);

}  // namespace rocroot
