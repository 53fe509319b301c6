// Lists the changes between two releases, short enough for a pull request.
#pragma once

#include "model/difference.h"
#include "report/document.h"
#include "report/style.h"

namespace rocroot {

// First the silent changes under an unchanged SONAME, and then the rest by library, under `title`.
void describe_breaking_changes(Document& document, const Differences& changes, const std::string& title,
                               const Style& style);
// A line for each change, with the files and lines that use it.
void describe_changes_by_place(Document& document, const Differences& changes, const std::string& title,
                               const Style& style);
void describe_waived_changes(Document& document, const Differences& changes, const Style& style);
// One line for each kind of change that is not breaking.
void describe_other_changes(Document& document, const Differences& changes, const Style& style);
// The change's name, with what it went from and to if that is short.
Phrases change_phrases(const Difference& change, const Style& style);

}  // namespace rocroot
