// What the phantom records of a run, for run/trace.cpp. Each record is one of these letters, a text and a
// NUL.
#pragma once

enum PhantomEvent {
  event_opened = 'o',          // a file, for reading
  event_missed = 'm',          // a file that is not there
  event_started = 's',         // a program, just before the attempt
  event_not_started = 'n',     // a program that is not there
  event_kernel = 'k',          // a launch
  event_own_kernel = 'b',      // a launch that the runtime made for itself, to copy or fill memory
  event_refused_launch = 'l',  // "ERROR LIBRARY", where the library is the one that has the kernel
  event_refused_code = 'c',    // "ERROR FILE"; a code object in memory has no file
  event_library = 't',         // the title of the library whose first calls begin
  event_call = 'f',            // a first call, before it is made
  event_stack =
      'w',  // of a process that crashed or is out of time: a line of "LIBRARY FUNCTION" for each frame
};
