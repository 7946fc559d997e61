#include "helpers.h"

#include <stdio.h>
#include <stdlib.h>

// Does the two in the wrong order, unless it is fixed.
#ifdef FIXED
#define EARLY(statement)
#define LATE(statement) statement
#else
#define EARLY(statement) statement
#define LATE(statement)
#endif

int plain(struct box *box) {
  EARLY(free(box));
  int size = box->size; // BUG: use-after-free
  LATE(free(box));
  return size;
}

void through_a_copy(char *text) {
  char *rest = text + 1;
  EARLY(release(text));
  puts(rest); // BUG: use-after-free
  LATE(release(text));
}

void in_callees(struct box *box) {
  EARLY(release_text(box));
  tally = first_letter(box); // BUG: use-after-free
  LATE(release_text(box));
}

void kept_in_a_field(struct box *box, char *text) {
  box->text = text;
  EARLY(free(text));
  show(box->text); // BUG: use-after-free
  LATE(free(text));
}

void in_a_global(void) {
  EARLY(drop_shared());
  clear(shared); // BUG: use-after-free
  LATE(drop_shared());
}

void on_an_error(char *text, int failed) {
  if (failed) {
    free(text);
    LATE(return);
  }
  puts(text); // BUG: use-after-free
}

void walking_a_list(struct box *box) {
  while (box) {
    struct box *old = box;
    EARLY(free(old));
    box = box->next; // BUG: use-after-free
    LATE(free(old));
  }
}

char *after_growing(char *text) {
  char *larger = realloc(text, 64);
  if (!larger) {
    free(text);
    return 0;
  }
  LATE(text = larger);
  text[0] = 0; // BUG: use-after-free
  return larger;
}

void twice(char *text) {
  EARLY(free(text));
  free(text); // BUG: double-free
}

void twice_in_callees(struct box *box) {
  EARLY(free(box->text));
  LATE(reset_text(box));
  destroy(box); // BUG: double-free
}

void twice_on_one_path(char *text, int failed) {
  if (failed) {
    release(text);
    LATE(text = 0);
  }
  release(text); // BUG: double-free
}

void twice_in_a_loop(char *text, int times) {
  for (int turn = 0; turn < times; turn++) {
    release(text); // BUG: double-free
    LATE(text = malloc(8));
  }
}

// None of the rest has a bug.

void opposite_tests(char *text, int owned) {
  if (owned)
    free(text);
  puts("between");
  if (!owned)
    puts(text);
}

int with_a_status(char *text) {
  int status = 0;
  if (getchar() < 0) {
    free(text);
    status = -1;
  }
  puts("between");
  if (status == 0)
    puts(text);
  return status;
}

void renewed(struct box *box) {
  free(box->text);
  if (attach_checked(box, 8))
    clear(box->text);
}

int counted(struct box *box) {
  unref(box);
  return box->size;
}

void each_element(char **texts, int count) {
  for (int at = 0; at < count; at++) {
    puts(texts[at]);
    free(texts[at]);
  }
}

void only_its_address(char *text) {
  free(text);
  printf("%p\n", (void *)text);
}
