// Reads which variables and types a user's source declares, and whose members it uses.
#pragma once

#include "formats/headers/source_text.h"
#include "model/user_binaries.h"

namespace rocroot {

OwnDeclarations read_own_declarations(Tokens tokens);

}  // namespace rocroot
