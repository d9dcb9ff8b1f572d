// Allocates, waits for a condition and writes: all that the hook stands in front of.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int is_done;

void greet(void) {
  if (write(2, "hello\n", 6) != 6)
    abort();
}

static void *work(void *memory) {
  pthread_mutex_lock(&mutex);
  is_done = 1;
  pthread_cond_signal(&condition);
  pthread_mutex_unlock(&mutex);
  return memory;
}

int main(void) {
  pthread_t thread;
  void *memory = realloc(malloc(100), 200);
  pthread_mutex_lock(&mutex);
  pthread_create(&thread, NULL, work, memory);
  while (!is_done)
    pthread_cond_wait(&condition, &mutex);
  pthread_mutex_unlock(&mutex);
  pthread_join(thread, &memory);
  free(memory);
  greet();
  return 0;
}
