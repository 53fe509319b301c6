#pragma once

namespace rocroot {

// Turns SIGINT, SIGTERM and SIGHUP into a flag, so that destructors get to clean up.
void catch_interrupts();
// The signal that arrived, or 0.
int pending_interrupt();
// Throws if one arrived. Long loops call this.
void check_interrupt();

}  // namespace rocroot
