// Finds the files of a project under `require.projects`, from its compilation database and build folder.
#pragma once

#include "model/recipe/recipe.h"
#include "model/user_binaries.h"

namespace rocroot {

std::vector<ProjectRule> projects_of(const Recipe& recipe);

// Its sources, the headers of its own that they include, and the CMake files that configured it.
// `release` is the one that it was configured for, whose files are not the project's.
UserSources read_project_sources(const ProjectRule& rule, const Tree& release);

// The names of the shared libraries on its link lines, such as "librocblas.so". Empty if CMake did not write
// them.
std::set<std::string> libraries_linked_by(const ProjectRule& rule);

}  // namespace rocroot
