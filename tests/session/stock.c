// The source of stock.ll:
//     clang-22 -O1 -fno-inline -g -fdebug-compilation-dir=. -fno-ident -S -emit-llvm stock.c

int printf(const char *, ...);
void *malloc(unsigned long);

struct item {
  struct item *next;
  const char *name;
  int count;
  float price;
};

static struct item *items;
int sales, refusals;

static struct item *find(const char *name) {
  struct item *item = items;
  while (item && item->name != name)
    item = item->next;
  return item;
}

void add(const char *name, int count, float price) {
  struct item *item = find(name);
  if (!item) {
    item = malloc(sizeof *item);
    *item = (struct item){items, name, 0, price};
    items = item;
  }
  item->count += count;
}

int sell(const char *name, int count, float *takings) {
  struct item *item = find(name);
  if (!item || item->count < count) {
    printf("no %s\n", name);
    refusals++;
    return 0;
  }
  item->count -= count;
  *takings += count * item->price;
  return ++sales;
}

void scale(float *restrict to, const float *restrict from, int count, int mode) {
  for (int at = 0; at < count; at++)
    switch (mode) {
    case 0: to[at] = from[at]; break;
    case 1: to[at] += from[at]; break;
    default: refusals += at;
    }
}

int main(void) {
  float takings[2] = {0, 0};
  add("bolt", 10, 0.5f);
  sell("bolt", 3, &takings[0]);
  sell("nut", 1, &takings[0]);
  scale(&takings[1], &takings[0], 1, sales);
  printf("took %f\n", takings[1]);
  return refusals;
}
