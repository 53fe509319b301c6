// Turns signals into errors, so that a run that must stop still cleans up after itself.
#pragma once

namespace rocroot {

// Turns SIGINT, SIGTERM and SIGHUP into a flag, and guards mappings (base/mapping_guard.h).
void catch_interrupts();
// The signal that asked us to stop, or 0.
int pending_interrupt();
// Throws if one arrived, or if a mapped file was cut short. Long loops call this.
void check_interrupt();
// For work that can no longer be undone: from now on, check_interrupt() lets it run to its end.
void finish_despite_interrupts();

}  // namespace rocroot
