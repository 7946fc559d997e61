#include "helpers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef FIXED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#endif

void from_the_environment(void) {
  system(EITHER(setting(), "true")); // BUG: command-injection
}

void built_with_a_format(void) {
  char name[32], line[64];
  read_line(name, sizeof name);
  snprintf(line, sizeof line, EITHER("cat %s", "sleep %d"), EITHER(name, atoi(name)));
  system(line); // BUG: command-injection
}

void in_one_field(void) {
  struct command command;
  strcpy(command.line, "ls ");
  read_line(command.name, sizeof command.name);
  EITHER(strcat(command.line, command.name), show(command.name));
  pclose(popen(command.line, "r")); // BUG: command-injection
}

void through_the_heap(void) {
  struct box *tainted = must_alloc(sizeof *tainted), *clean = must_alloc(sizeof *clean);
  tainted->text = must_alloc(64);
  clean->text = must_alloc(64);
  strcpy(clean->text, "true");
  if (read(0, tainted->text, 63) > 0)
    system(EITHER(tainted, clean)->text); // BUG: command-injection
}

void letter_by_letter(void) {
  char line[8] = "";
  for (int at = 0; at < 7; at++)
    line[at] = EITHER(getchar(), getchar() == 'y' ? ' ' : ':');
  system(line); // BUG: command-injection
}

void as_a_format(void) {
  char line[64];
  if (scanf("%63s", line) == 1)
    EITHER(printf(line), printf("%s", line)); // BUG: format-injection
}

__attribute__((noinline)) static void logged(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(stderr, format, rest); // BUG: format-injection
  va_end(rest);
}

static void launch(const char *line) {
  system(line); // BUG: command-injection
}

void (*hook)(const char *) = launch;

int main(int argc, char **argv) {
  EITHER(logged(argv[1]), logged("%s", argv[1]));
  hook(EITHER(argv[2], "true"));
}

static char *(*volatile get_variable)(const char *) = getenv;
static int (*volatile run_command)(const char *) = system;

void through_function_pointers(void) {
  run_command(EITHER(get_variable("LINE"), "true")); // BUG: command-injection
}

// None of the rest has a bug.

void overwritten(void) {
  char line[64];
  read_line(line, sizeof line);
  puts(line);
  strcpy(line, "true");
  system(line);
}

void from_a_list(void) {
  char *line = getenv("LINE");
  if (line && strcmp(line, "date") == 0)
    system(line);
}

void by_another_call(void) {
  char line[2] = "";
  tally = identity(getchar());
  line[0] = identity(':');
  system(line);
}
