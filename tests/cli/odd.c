// C that changes memory or control where no plain store or branch shows it.
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

static jmp_buf back;
static int stage, hidden = 4;

static void descend(int depth) {
  if (depth == 0)
    stage = 7, longjmp(back, 4);
  descend(depth - 1);
  stage = 9;
}

static int jumps(void) {
  volatile int round = 1;
  stage = 1;
  if (setjmp(back))
    return round * 100 + stage * 10 + 4;
  round = stage = 2;
  descend(3);
  return -1;
}

static int interprets(const char *code) {
  static void *handlers[] = {&&increment, &&twice, &&end};
  int value = 0;
  goto *handlers[*code++];
increment:
  value++;
  goto *handlers[*code++];
twice:
  value *= 2;
  goto *handlers[*code++];
end:
  return value;
}

static void increments(int count, ...) {
  va_list places, again;
  va_start(places, count);
  va_copy(again, places);
  while (count--)
    ++*va_arg(places, int *), ++*va_arg(again, int *);
  va_end(places), va_end(again);
}

static int assembles(void) {
  int output = 1, pointee = 2, late = 0;
#ifdef __x86_64__
  __asm__("movl $5, %0" : "=m"(output));
  __asm__ volatile("incl (%0)" : : "r"(&pointee) : "memory");
  __asm__ volatile("incl %0" : "+m"(hidden));
  __asm__ goto("movl $9, %0; jmp %l[out]" : "=m"(late) : : : out);
  return -1;
out:
#else
  output = hidden = 5, pointee = 3, late = 9;
#endif
  return output * 1000 + pointee * 100 + late * 10 + hidden;
}

static int sum(int count, int total) {
  if (count == 0)
    return total;
  __attribute__((musttail)) return sum(count - 1, total + count);
}

static void handle(int signal) { stage = 42; }

int main(void) {
  int first = 1, second = 3, jumped = jumps();
  increments(2, &first, &second);
  signal(SIGUSR1, handle);
  stage = 0;
  raise(SIGUSR1);
  printf("%d %d %d %d %d %d\n", jumped, interprets("\0\1\0\1\2"), first + second, assembles(), sum(10, 0), stage);
}
