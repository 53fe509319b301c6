// What any command returns. Each format of report is made from this.
#pragma once

#include <variant>

#include "model/results/audit.h"
#include "model/results/build.h"
#include "model/results/diff.h"
#include "model/results/kernels.h"
#include "model/results/plain.h"
#include "model/results/probe.h"
#include "model/results/run.h"
#include "model/results/why.h"

namespace rocroot {

using CommandResult =
    std::variant<Failure, PinResult, BuildResult, VerifyResult, AuditResult, ProbeResult, RunResult,
                 DiffResult, BumpResult, KernelsResult, WhyResult, CacheResult, TextResult>;

// Null for a command that checks nothing.
const Verdict* verdict_of(const CommandResult& result);
Result exit_status_of(const CommandResult& result);
// Why the job could not be done, if it could not.
std::optional<Failure> failure_of(const CommandResult& result);

}  // namespace rocroot
