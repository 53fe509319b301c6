// Gives a distribution's package ROCm's own layout, in which the libraries and their data are in lib.
//
//   lib/x86_64-linux-gnu/libz.so.1              moves under usr first, as on the installed system
//   usr/lib/x86_64-linux-gnu/librocblas.so.4    moves to usr/lib/librocblas.so.4, and leaves a link behind
//   usr/lib/x86_64-linux-gnu/cmake              stays, since its files count folders up to the root
//
// Through the links, every path that the package's CMake and .pc files name still leads to its file.
#pragma once

#include "model/tree/tree.h"

namespace rocroot {

// `as_packed` is under the package's own names. One that has no such folder comes back as it is.
Tree with_libraries_in_lib(const Tree& as_packed);
// Where a member of such a package may move to. Any other path comes back as it is.
TreePath place_in_lib(const TreePath& packed);

}  // namespace rocroot
