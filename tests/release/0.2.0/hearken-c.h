/* Hearken's C interface. It needs C99; build with `pkg-config --cflags --libs hearken`.
 *
 * Nothing here prints or ends the program. A function that fails returns a status other than
 * HEARKEN_OK, sets its output to NULL, and leaves a message for hearken_last_error. Later releases
 * may add statuses and flags.
 *
 * Any number of threads may use a model, a decoder or a result at once, but only one at a time may
 * use a stream. Handles may be freed in any order, and freeing NULL does nothing. Text is UTF-8.
 *
 * `options` is NULL, or a list of "--name=value" that ends with NULL. The names are those of the
 * commands; docs/guides/library.md says which function takes which. A call's options override those
 * of its model or decoder. "--hotword-list" and "--phrase-list" take as their value the lines that
 * "--hotwords" and "--phrases" would read from a file; an empty value means no list.
 */
#ifndef HEARKEN_HEARKEN_C_H
#define HEARKEN_HEARKEN_C_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct hearken_model hearken_model;
typedef struct hearken_stream hearken_stream;
typedef struct hearken_decoder hearken_decoder;
typedef struct hearken_result hearken_result;

typedef enum {
  HEARKEN_OK = 0,
  HEARKEN_ERROR_ARGUMENT = 1, /* An option or argument that is wrong whatever the data. */
  HEARKEN_ERROR_INPUT = 2,    /* A model, file, text or audio that cannot be used. */
  HEARKEN_ERROR_MEMORY = 3,
  HEARKEN_ERROR_INTERNAL = 4
} hearken_status;

const char* hearken_version(void);

/* The message of this thread's last failure. It lasts until the next one. */
const char* hearken_last_error(void);

/* Gets notes and warnings, which are otherwise dropped. It is called by one thread at a time, and
 * must not call Hearken. NULL removes it. */
typedef void (*hearken_log_callback)(int is_warning, const char* text, void* user_data);
void hearken_set_log(hearken_log_callback callback, void* user_data);

/* Models. `name` is a model directory, a Hugging Face folder, or "hf:OWNER/NAME". */

hearken_status hearken_model_open(const char* name, const char* const* options,
                                  hearken_model** model);
void hearken_model_free(hearken_model* model);
/* In Hz. Audio at another rate is converted. */
int hearken_model_sample_rate(const hearken_model* model);

/* Whole recordings, of any length: one channel of samples from -1 to 1, or any audio or video file.
 * Alignment finds the times of the words of `text`, and of their phones or letters. */

hearken_status hearken_transcribe(hearken_model* model, const float* samples, size_t count,
                                  int sample_rate, const char* const* options,
                                  hearken_result** result);
hearken_status hearken_transcribe_file(hearken_model* model, const char* path,
                                       const char* const* options, hearken_result** result);
hearken_status hearken_align(hearken_model* model, const float* samples, size_t count,
                             int sample_rate, const char* text, const char* const* options,
                             hearken_result** result);
hearken_status hearken_align_file(hearken_model* model, const char* path, const char* text,
                                  const char* const* options, hearken_result** result);

/* Live audio, in blocks of any size. What a stream is told waits in its queue, in order, and
 * hearken_stream_next does the recognition. */

hearken_status hearken_stream_open(hearken_model* model, int sample_rate,
                                   const char* const* options, hearken_stream** stream);
void hearken_stream_free(hearken_stream* stream);

hearken_status hearken_stream_accept(hearken_stream* stream, const float* samples, size_t count);
hearken_status hearken_stream_accept_int16(hearken_stream* stream, const int16_t* samples,
                                           size_t count);
/* Changes the search, such as its hotwords or phrases, for all words that are not yet final. It
 * builds their graph before it returns. */
hearken_status hearken_stream_configure(hearken_stream* stream, const char* const* options);
/* Makes the words so far final, without waiting for a pause. More audio may follow. */
hearken_status hearken_stream_end_utterance(hearken_stream* stream);
/* The same, but there is no more audio. */
hearken_status hearken_stream_finish(hearken_stream* stream);

/* The next result, or NULL with HEARKEN_OK if the audio so far gives no more. A final result has
 * the next words that will never change. A partial one has the words after those, and the next
 * result of either kind replaces it. */
hearken_status hearken_stream_next(hearken_stream* stream, hearken_result** result);
/* Optional: does the work of many streams of one model in one batch, which is faster. A stream that
 * fails says so in hearken_stream_next. */
hearken_status hearken_streams_advance(hearken_stream* const* streams, size_t count);

/* Any CTC model's output. `graph` is a directory that `hearken graph` made, or a pretrained model.
 * `scores` is logits, log-probabilities or probabilities: a row of `tokens` for each frame. */

hearken_status hearken_decoder_open(const char* graph, const char* const* options,
                                    hearken_decoder** decoder);
void hearken_decoder_free(hearken_decoder* decoder);
hearken_status hearken_decode(hearken_decoder* decoder, const float* scores, size_t frames,
                              size_t tokens, const char* const* options, hearken_result** result);

/* Results. What a result gives lasts until it is freed. */

typedef struct {
  const char* text;
  double start; /* Seconds from the start of the recording or stream. */
  double end;
  double confidence; /* From 0 to 1. */
  int flags;
} hearken_word;

enum {
  HEARKEN_WORD_JOINED = 1 /* No space comes before it, as in Chinese or Thai. */
};

enum {
  HEARKEN_FINAL = 1,    /* Only a stream's partial results lack this. */
  HEARKEN_ENDPOINT = 2, /* It ends an utterance. */
  HEARKEN_REJECTED = 4  /* Speech was dropped, as it fits no phrase of the list. */
};

void hearken_result_free(hearken_result* result);
const char* hearken_result_text(const hearken_result* result);
int hearken_result_flags(const hearken_result* result);
const hearken_word* hearken_result_words(const hearken_result* result, size_t* count);
/* The phones or letters of an alignment. */
const hearken_word* hearken_result_units(const hearken_result* result, size_t* count);
/* With "--nbest", the sentence of that rank, from 0; NULL past the last. It is freed with `result`.
 * `cost`, unless it is NULL, gets its negated log-probability as the search weighs it. */
const hearken_result* hearken_result_alternative(const hearken_result* result, size_t rank,
                                                 double* cost);
/* As a file of the format "text", "ctm", "srt", "vtt", "textgrid" or "json". Some of those name the
 * recording by `key`. */
hearken_status hearken_result_format(const hearken_result* result, const char* format,
                                     const char* key, const char** text);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif /* HEARKEN_HEARKEN_C_H */
