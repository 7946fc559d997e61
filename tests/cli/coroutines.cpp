// The ways in which a caller reaches the memory of a suspended coroutine.
#include <coroutine>
#include <cstdio>

namespace {

struct Promise;
using Handle = std::coroutine_handle<Promise>;

struct Task {
  using promise_type = Promise;
  Handle handle;
};

struct Promise {
  int sent = 0, yielded = 0;

  struct Peek {};

  Task get_return_object() { return {Handle::from_promise(*this)}; }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_always final_suspend() noexcept { return {}; }
  std::suspend_always yield_value(int value) {
    yielded = value;
    return {};
  }
  std::suspend_never yield_value(Peek) {
    std::printf("%d ", sent);
    return {};
  }
  void return_void() {}
  void unhandled_exception() {}
};

int global, finished, *lent;

Task everyWay(int *__restrict argument) {
  int local = 1;
  lent = &local;
  *argument = global = 1;
  co_yield 7;
  int seen = *argument;
  co_yield Promise::Peek{};
  std::printf("%d %d %d ", seen, global, local);
  finished = 5;
}

} // namespace

int main() {
  int argument = 0;
  Handle handle = everyWay(&argument).handle;
  handle.promise().sent = handle.promise().yielded + 1;
  argument = 2, global = 3, *lent = 4, finished = 0;
  handle.resume();
  std::printf("%d\n", finished);
  handle.destroy();
}
