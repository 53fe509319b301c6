// Makes the calls that its arguments describe, and stops at the first that does not give 0.
// data/first-calls.yaml has the calls, and says how they are written.
//
// Usage: first-calls [--open LIBRARY | --title TITLE | CALL]...
// A function is looked for in the libraries that were opened, the last one first, and in all that they need.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "phantom/phantom.h"

// Whole numbers and pointers are passed apart from floating-point values, and a function ignores the
// arguments that it does not have. So one type of call serves every function.
#define EIGHT(array, at)                                                                               \
  array[at], array[at + 1], array[at + 2], array[at + 3], array[at + 4], array[at + 5], array[at + 6], \
      array[at + 7]
enum { most_words = 32, most_reals = 8, most_variables = 256, variable_size = 4 << 20 };

typedef struct {
  long words[most_words];
  double reals[most_reals];
  int word_count, real_count;
} Arguments;

// A variable is made, as zeros, when it is first named.
static long* variable(const char* name) {
  static struct {
    const char* name;
    long* value;
  } all[most_variables];
  int i = 0;
  while (i < most_variables - 1 && all[i].name && strcmp(all[i].name, name) != 0) ++i;
  if (!all[i].name) all[i].name = name, all[i].value = calloc(1, variable_size);
  return all[i].value;
}

// Takes "int[1,2]" or "float[0.5]".
static void* array_of(char* text) {
  const bool is_float = text[0] == 'f';
  int32_t* items = calloc(strlen(text), sizeof *items);
  char* rest = strchr(text, '[');
  for (int32_t* item = items; *rest == '[' || *rest == ','; ++item) {
    const float value = strtod(rest + 1, &rest);
    *item = value;
    if (is_float) memcpy(item, &value, sizeof value);
  }
  return items;
}

static void add_argument(Arguments* arguments, char* text) {
  const bool is_number = text[0] == '-' || (text[0] >= '0' && text[0] <= '9');
  if (is_number && strchr(text, '.')) {
    arguments->reals[arguments->real_count++ % most_reals] = strtod(text, NULL);
    return;
  }
  long* word = &arguments->words[arguments->word_count++ % most_words];
  if (is_number) {
    *word = strtod(text, NULL);
  } else if (text[0] == '\'') {
    *word = (long)(text + 1);
  } else if (text[0] == '&') {
    *word = (long)variable(text + 1);
    if (text[1] == '&') *variable(text + 1) = (long)variable(text + 2);
  } else {
    *word = strchr(text, '[') ? (long)array_of(text) : *variable(text);
  }
}

// Ends the word that `*rest` starts with, and moves past it. A quoted one keeps only its first quote.
static char* next_word(char** rest) {
  char* word = *rest + strspn(*rest, " ");
  char* end = word[0] == '\'' ? strchrnul(word + 1, '\'') : strchrnul(word, ' ');
  *rest = *end ? end + 1 : end;
  *end = '\0';
  return word;
}

static bool call(void** libraries, int opened, char* text) {
  const char* name = next_word(&text);
  record(event_call, name);
  int (*function)(long, ...) = NULL;
  while (!function && opened > 0) function = dlsym(libraries[--opened], name);
  if (!function) return fprintf(stderr, "%s is not defined\n", name), false;
  Arguments given = {0};
  for (char* word = next_word(&text); *word; word = next_word(&text)) add_argument(&given, word);
  const int status = function(EIGHT(given.words, 0), EIGHT(given.words, 8), EIGHT(given.words, 16),
                              EIGHT(given.words, 24), EIGHT(given.reals, 0));
  if (status != 0) fprintf(stderr, "%s gave %d\n", name, status);
  return status == 0;
}

int main(int count, char** words) {
  void* libraries[count];
  int opened = 0;
  for (int i = 1; i < count; ++i) {
    if (strcmp(words[i], "--title") == 0 && i + 1 < count) {
      record(event_library, words[++i]);
    } else if (strcmp(words[i], "--open") == 0 && i + 1 < count) {
      libraries[opened] = dlopen(words[++i], RTLD_NOW);
      if (!libraries[opened++]) return fprintf(stderr, "%s\n", dlerror()), 1;
    } else if (!call(libraries, opened, words[i])) {
      return 1;
    }
  }
  return 0;
}

// A program that is built on glibc 2.34 or later starts through a function of that version. This takes the
// one that every glibc has, which is found as the phantom's other functions are: see old_glibc.c.
int __wrap___libc_start_main(void* entry, long count, void* words, void* start, void* end, void* loader_end,
                             void* stack) {
  int (*start_main)(void*, long, void*, void*, void*, void*, void*) =
      dlsym(RTLD_DEFAULT, "__libc_start_main");
  return start_main(entry, count, words, start, end, loader_end, stack);
}
