// Lays out each command's result, for both the terminal and Markdown.
#pragma once

#include "model/results/command_result.h"
#include "report/document.h"
#include "report/style.h"

namespace rocroot {

Document lay_out(const Failure& result, const Style& style);
Document lay_out(const PinResult& result, const Style& style);
Document lay_out(const BuildResult& result, const Style& style);
Document lay_out(const VerifyResult& result, const Style& style);
Document lay_out(const AuditResult& result, const Style& style);
Document lay_out(const ProbeResult& result, const Style& style);
Document lay_out(const RunResult& result, const Style& style);
Document lay_out(const KernelsResult& result, const Style& style);
Document lay_out(const DiffResult& result, const Style& style);
Document lay_out(const BumpResult& result, const Style& style);
Document lay_out(const WhyResult& result, const Style& style);
Document lay_out(const CacheResult& result, const Style& style);

}  // namespace rocroot
