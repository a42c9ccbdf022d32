/* Uses the structures and constants of the first hearken-c.h, which are compiled into a program.
 * Users' programs do not change, so neither should this one. */
#include <hearken/hearken-c.h>
#include <stdio.h>

/* A word is in brackets if its times, confidence and flags make sense. */
static void Show(const char* title, const hearken_result* result) {
  size_t count = 0;
  const hearken_word* words = hearken_result_words(result, &count);
  printf("%s: %s =", title, hearken_result_text(result));
  for (size_t i = 0; i < count; ++i) {
    const hearken_word word = words[i];
    const int sound = (i == 0 || words[i - 1].start <= word.start) && word.start < word.end &&
                      word.confidence > 0 && word.confidence <= 1 &&
                      !(word.flags & HEARKEN_WORD_JOINED);
    printf(sound ? " [%s]" : " ?%s", word.text);
  }
  puts(hearken_result_flags(result) & HEARKEN_FINAL ? ", final" : ", partial");
}

int main(int argc, char** argv) {
  const char* const options[] = {"--beam=16", NULL};
  const char* const bad_options[] = {"--no-such-option=1", NULL};
  hearken_model* model = NULL;
  hearken_result* result = NULL;
  if (argc != 3) {
    fputs("usage: program MODEL_DIR AUDIO\n", stderr);
    return 2;
  }
  if (hearken_model_open("absent", NULL, &model) == HEARKEN_ERROR_INPUT) puts("absent: bad input");
  if (hearken_model_open(argv[1], bad_options, &model) == HEARKEN_ERROR_ARGUMENT)
    puts("unknown option: bad argument");
  if (hearken_model_open(argv[1], options, &model) != HEARKEN_OK ||
      hearken_transcribe_file(model, argv[2], NULL, &result) != HEARKEN_OK) {
    fprintf(stderr, "%s\n", hearken_last_error());
    return 1;
  }
  Show("file", result);
  hearken_result_free(result);
  hearken_model_free(model);
  return 0;
}
