// The ways in which control and memory are hardest for the referee to follow.
#include <atomic>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

struct Farewell {
  ~Farewell() { std::puts("bye"); }
} farewell;

[[gnu::noinline]] void storeAndThrow(int *place, int value) {
  *place = value;
  if (value % 2)
    throw std::runtime_error("odd");
}

int unwinding() {
  int total = 0;
  for (int value = 0; value < 10; value++) {
    int *place = new int(0);
    try {
      storeAndThrow(place, value);
      total += *place;
    } catch (const std::exception &) {
      total += *place;
    }
    delete place;
  }
  return total;
}

int threads() {
  std::mutex mutex;
  std::atomic<bool> go{false};
  int count = 0;
  std::vector<std::thread> all;
  for (int thread = 0; thread < 4; thread++)
    all.emplace_back([&] {
      thread_local int own = 0;
      while (!go.load(std::memory_order_relaxed))
        std::this_thread::yield();
      for (; own < 1000; own++) {
        std::lock_guard<std::mutex> lock(mutex);
        count++;
      }
    });
  go = true;
  for (std::thread &each : all)
    each.join();
  return count;
}

std::jmp_buf again;

int jumping() {
  volatile int rounds = 0;
  setjmp(again);
  rounds = rounds + 1;
  if (rounds < 3)
    std::longjmp(again, 1);
  return rounds;
}

[[gnu::noinline]] void recursing(int depth, int *product) {
  int inner = 1;
  if (depth > 1)
    recursing(depth - 1, &inner);
  *product = inner * depth;
}

int main() {
  int product = 0;
  recursing(5, &product);
  std::printf("%d %d %d %d\n", unwinding(), threads(), jumping(), product);
  std::exit(0);
}
