#pragma once

#include "report/document.h"
#include "report/report.h"

namespace rocroot {

enum class Format { text, json, markdown };

struct Style {
  Format format = Format::text;
  bool colour = false;
  bool verbose = false;

  // How many of a list to show.
  size_t most(size_t usually) const { return verbose ? SIZE_MAX - 1 : usually; }
};

std::string render(const Report& report, const Style& style);
// GitHub's workflow commands, which put findings on the recipe's lines.
std::string render_annotations(const Report& report);

// The sections.
void describe_findings(Document& document, const Findings& findings, const Style& style);
void describe_probes(Document& document, const Report& report, const Style& style);
void describe_kernels(Document& document, const Report& report, const Style& style);
void describe_device_code(Document& document, const Report& report, const Style& style);
void describe_changes(Document& document, const Differences& changes, const Style& style);
// What a reviewer of a bump looks for, in the order in which releases tend to break things.
void describe_release(Document& document, const Report& report, const Style& style);

}  // namespace rocroot
