#include <stddef.h>

struct box { int size; char *text; struct box *next; };
struct command { char name[32]; char line[64]; };

extern char *shared;
extern int tally;

void *try_alloc(size_t size);
void *must_alloc(size_t size);
struct box *new_box(void);
void attach(struct box *box, size_t size);
int attach_checked(struct box *box, size_t size);
void clear(char *text);
void clear_if_any(char *text);
void require(void *pointer);
void release(void *pointer);
void release_text(struct box *box);
void reset_text(struct box *box);
void destroy(struct box *box);
void unref(struct box *box);
void drop_shared(void);
int first_letter(struct box *box);
void read_line(char *line, int size);
char *setting(void);
void run(const char *line);
void show(const char *text);
void say(const char *format, ...);
int identity(int n);
void observe(const void *pointer);
void count(int n);
