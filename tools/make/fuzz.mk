# Builds tests/fuzz with libFuzzer, ASan and UBSan. Only the parsers, and what takes their results
# first, are compiled again for it; all else comes from the ordinary library.

FUZZ_CXX ?= clang++
FUZZ := $(OBJ)/fuzz
FUZZER := $(FUZZ)/fuzzer

FUZZED := \
  $(addprefix base/,options strings text-decoder) \
  $(addprefix table/,codec compressed-matrix encoding matrix-io npy script-file table-stream) \
  $(addprefix io/,file-name gzip input json-file limits line-reader media-type text-encoding) \
  $(addprefix text/,symbol-table number-speller punctuation text-breaks text-rules unicode) \
  $(addprefix audio/,audio audio-reader channel-mixer demuxer ffmpeg-decoder file-range \
    media-file mono-stream pcm sound-file sphere wav wav-samples) \
  $(addprefix lm/,arpa arpa-reader) \
  $(addprefix lexicon/,lexicon speller token-file token-list) \
  $(addprefix model/lstm/,layer-header nnet nnet-file quantized-file) \
  $(addprefix model/pretrained/,encoder-config json-settings safetensors transformers-config) \
  matrix/quantized-matrix \
  train/checkpoint \
  $(addprefix corpus/,delimited json-manifest manifest-layout subtitles table-columns \
    table-manifest text-grid) \
  $(addprefix graph/compact/,compact-writer ngram-table compact-export compact-graph) \
  $(addprefix graph/fst/,fst-header fst-reader grammar-fst fst-graph) \
  $(addprefix lattice/,bayes-risk determinize lattice lattice-read lattice-write select-paths \
    word-times) \
  $(addprefix search/,compact-decoder hotwords search-options trellis)
FUZZ_OBJECTS := $(patsubst %.cc,$(FUZZ)/%.o,$(wildcard tests/fuzz/*.cc) $(FUZZED:%=src/%.cc))

FUZZ_SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
# A position-independent program would clash with ASan's memory under some kernels. The library's
# assertions catch an index that stays within a mapped file or a vector's capacity.
FUZZ_COMPILE := $(FUZZ_CXX) $(SOURCE_FLAGS) -O1 -gline-tables-only -fno-pie -D_GLIBCXX_ASSERTIONS \
  $(FUZZ_SANITIZERS) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth

.PHONY: fuzzer
fuzzer: $(FUZZER)

$(FUZZ)/flags: FORCE
	$(call record,$(FUZZ_COMPILE))

$(FUZZ)/precompiled.pch: tools/make/precompiled.h $(FUZZ)/flags
	$(call quiet,PCH,$<) $(FUZZ_COMPILE) -x c++-header $< -o $@

$(FUZZ)/%.o: %.cc $(FUZZ)/precompiled.pch
	@mkdir -p $(@D)
	$(call quiet,FUZZ,$<) $(FUZZ_COMPILE) -include-pch $(FUZZ)/precompiled.pch \
	  -Wno-bitwise-instead-of-logical -MMD -MP -c $< -o $@

$(FUZZER): $(FUZZ_OBJECTS) $(LIBRARY)
	$(call quiet,LINK,$@) $(FUZZ_CXX) -no-pie $(FUZZ_SANITIZERS) -fsanitize=fuzzer $(LDFLAGS) $^ \
	  $(LIBS) -o $@

-include $(FUZZ_OBJECTS:.o=.d)
