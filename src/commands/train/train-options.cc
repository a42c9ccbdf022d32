#include "commands/train/train-options.h"

#include "io/files.h"

namespace hearken {

void TrainCommandOptions::Register(Options& options) {
  options.Add("from", &from,
              "Train on the features of this frozen pretrained encoder, given as hf:OWNER/NAME or "
              "a folder. The corpus may be in any language. With under a few hours of speech, this "
              "gives far fewer errors.");
  options.Add("init", &init,
              "Fine-tune the model in this directory instead of starting from random weights.");
  options.Add("lm-text", &lm_text,
              "A text file for the language model, beside the transcripts, with a sentence or a "
              "word on each line. Later runs keep the text, unless given --lm-text=''.");
  options.Add("lexicon", &lexicon,
              "A pronunciation lexicon of 'word unit...' lines. The network then learns its units, "
              "such as phones, instead of characters.");
  options.Add(
      "dry-run", &dry_run,
      "Print the corpus's size, all its problems and the training plan, and write nothing.");
  device.Register(options);
  rules.Register(options);
  options.Add("epochs", &epochs, "Passes over the corpus; 0 chooses by the size of the corpus.");
  options.Add("layers", &layers,
              "The number of BiLSTM layers; 0 chooses by the size of the corpus.");
  options.Add("cells", &cells,
              "LSTM cells in each layer and direction; 0 chooses by the size of the corpus.");
  options.Add("learn-rate", &learn_rate,
              "The peak learning rate; 0 chooses by the size of the corpus.");
  options.Add("augment", &augment,
              "Augment the audio with silence, noise, reverberation and examples without speech. "
              "With false, the model suits only recordings that are like the corpus.");
  options.Add("noise-dir", &noise_dir, kNoiseDirOptionHelp);
  streaming.Register(options);
  input.Register(options);
  options.Add("seed", &seed, kSeedOptionHelp);
  options.Add("checkpoint-interval", &checkpoint_interval, kCheckpointIntervalOptionHelp);
  grid.Register(options);
  parallel.Register(options);
}

void TrainCommandOptions::Check(const Options& parsed) const {
  rules.Check();
  if (!init.empty() && (layers != 0 || cells != 0))
    throw UsageError("--init sets the network's size, so leave out --layers and --cells");
  if (!init.empty() && !from.empty())
    throw UsageError("give either --init or --from; --init keeps any encoder that its model has");
  if (epochs < 0 || layers < 0 || cells < 0 || !(learn_rate >= 0))
    throw UsageError("--epochs, --layers, --cells and --learn-rate must not be negative");
  if (!noise_dir.empty() && !augment)
    throw UsageError("--noise-dir has no use with --augment=false");
  if (!noise_dir.empty() && !IsDirectory(noise_dir))
    throw Error("{} is not a folder; --noise-dir names a folder of recordings", noise_dir);
  grid.Check();
  input.raw.Format();
  if (!lm_text.empty() && !FileExists(lm_text))
    throw Error("{} does not exist; --lm-text names a file of sentences", lm_text);
  streaming.Complete(parsed);
}

}  // namespace hearken
