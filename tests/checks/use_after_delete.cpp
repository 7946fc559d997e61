#include <new>

struct Shape {
  int sides;
  virtual ~Shape();
};

int after_delete(int *numbers) {
#ifndef FIXED
  delete[] numbers;
#endif
  return numbers[1]; // BUG: use-after-free
}

int *without_throwing() {
  int *number = new (std::nothrow) int;
#ifdef FIXED
  if (number)
#endif
    *number = 1; // BUG: unchecked-allocation
  return number;
}

int *throwing() {
  int *number = new int;
  *number = 1;
  return number;
}
