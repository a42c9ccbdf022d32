/* Prints partial and final results for the raw 16-bit mono samples on standard input.
 *
 *   cc listen.c $(pkg-config --cflags --libs hearken) -o listen
 *   arecord -q -f S16_LE -r 16000 -t raw | ./listen MODEL 16000
 */
#include <hearken/hearken-c.h>
#include <stdio.h>
#include <stdlib.h>

static void check(hearken_status status) {
  if (status == HEARKEN_OK) return;
  fprintf(stderr, "%s\n", hearken_last_error());
  exit(1);
}

static void print_results(hearken_stream* stream) {
  for (;;) {
    hearken_result* result;
    check(hearken_stream_next(stream, &result));
    if (result == NULL) break;
    printf("%s: %s\n", hearken_result_flags(result) & HEARKEN_FINAL ? "final" : "partial",
           hearken_result_text(result));
    hearken_result_free(result);
  }
  fflush(stdout);
}

int main(int argc, char** argv) {
  hearken_model* model;
  hearken_stream* stream;
  int16_t samples[1024];
  size_t count;
  if (argc != 3) {
    fprintf(stderr, "usage: %s MODEL RATE\n", argv[0]);
    return 2;
  }
  check(hearken_model_open(argv[1], NULL, &model));
  check(hearken_stream_open(model, atoi(argv[2]), NULL, &stream));
  while ((count = fread(samples, sizeof samples[0], 1024, stdin)) > 0) {
    check(hearken_stream_accept_int16(stream, samples, count));
    print_results(stream);
  }
  check(hearken_stream_finish(stream));
  print_results(stream);
  hearken_stream_free(stream);
  hearken_model_free(model);
  return 0;
}
