// Every test is linked with this, so that its bugs cross files.
#include "helpers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

char *shared;

static void die(void) { exit(1); }

void *try_alloc(size_t size) { return malloc(size); }

void *must_alloc(size_t size) {
  void *block = malloc(size);
  if (!block)
    die();
  return block;
}

struct box *new_box(void) {
  struct box *box = calloc(1, sizeof *box);
  if (box == NULL)
    return NULL;
  box->size = 1;
  return box;
}

void attach(struct box *box, size_t size) { box->text = malloc(size); }

int attach_checked(struct box *box, size_t size) {
  box->text = malloc(size);
  return box->text != NULL;
}

void clear(char *text) { text[0] = 0; }

void clear_if_any(char *text) {
  if (text)
    text[0] = 0;
}

void require(void *pointer) {
  if (!pointer)
    abort();
}

void release(void *pointer) {
  if (pointer)
    free(pointer);
}

void release_text(struct box *box) { free(box->text); }

void reset_text(struct box *box) {
  free(box->text);
  box->text = NULL;
}

void destroy(struct box *box) {
  release_text(box);
  release(box);
}

void unref(struct box *box) {
  if (--box->size == 0)
    free(box);
}

void drop_shared(void) { free(shared); }

int first_letter(struct box *box) { return box->text[0]; }

void read_line(char *line, int size) {
  if (!fgets(line, size, stdin))
    line[0] = 0;
}

char *setting(void) { return getenv("SETTING"); }

void show(const char *text) { printf("<%s>\n", text); }

int identity(int n) { return n; }
