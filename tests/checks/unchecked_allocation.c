#include "helpers.h"

#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define CHECK(pointer) if (!(pointer)) return 0
#else
#define CHECK(pointer)
#endif

int *plain(void) {
  int *number = malloc(sizeof *number);
  CHECK(number);
  *number = 1; // BUG: unchecked-allocation
  return number;
}

char *by_the_library(const char *text) {
  char *copy = malloc(strlen(text) + 1);
  CHECK(copy);
  strcpy(copy, text); // BUG: unchecked-allocation
  return copy;
}

char *checked_too_late(size_t size) {
  char *text = try_alloc(size);
  CHECK(text);
  text[size - 1] = 0; // BUG: unchecked-allocation
  return text ? text : 0;
}

char *on_one_path(int eager, size_t size) {
  char *text = malloc(size);
  if (eager && !text)
    return 0;
  CHECK(text);
  clear(text); // BUG: unchecked-allocation
  return text;
}

struct box *from_a_constructor(void) {
  struct box *box = new_box();
  CHECK(box);
  box->next = box; // BUG: unchecked-allocation
  return box;
}

int in_a_field(struct box *box) {
  box->text = malloc(8);
  CHECK(box->text);
  return first_letter(box); // BUG: unchecked-allocation
}

int left_by_a_callee(struct box *box) {
  attach(box, 8);
  CHECK(box->text);
  box->text[1] = 0; // BUG: unchecked-allocation
  return 1;
}

char *grown(char *text, size_t size) {
  text = realloc(text, size);
  CHECK(text);
  text[0] = 0; // BUG: unchecked-allocation
  return text;
}

// None of the rest has a bug.

char *never_null(void) {
  char *text = must_alloc(8);
  text[0] = 0;
  return text;
}

static char *unless_told(size_t size, int must) {
  char *text = malloc(size);
  if (!text && must)
    abort();
  return text;
}

static char *unless_empty(size_t size) {
  char *text = malloc(size);
  if (!text && size > 0)
    abort();
  return text;
}

void by_agreement(size_t size) {
  shared = unless_told(size, 1);
  clear(shared);
  shared = unless_empty(size);
  clear(shared);
}

char *checked_by_callees(struct box *box) {
  char *text = malloc(8), *other = malloc(8);
  clear_if_any(text);
  require(other);
  other[0] = 0;
  if (attach_checked(box, 8))
    box->text[0] = 0;
  shared = other;
  return text;
}

char *checked_as_a_copy(struct box *box) {
  char *text = malloc(8), *other = malloc(8);
  box->text = text;
  if (__builtin_expect(!box->text || !other, 0))
    return 0;
  text[0] = other[0] = 0;
  return other;
}
