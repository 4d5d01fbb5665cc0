#include "downloads/public_sets.h"

#include <fmt/core.h>

#include "downloads/pinned_files.h"

namespace reel::downloads {
namespace {

PinnedSource joint_bert(std::string_view folder, std::span<const PinnedFile> files) {
  return {"monologg/JointBERT", "00324f60dda4a491b2913bc3065ae93966caea3f", folder, files};
}

PinnedSource poly_ai(std::string_view folder, std::span<const PinnedFile> files) {
  return {"PolyAI-LDN/task-specific-datasets", "57ec275d8078af65b7731c2a98be812d844a6d6b", folder,
          files};
}

constexpr std::string_view kCcBy4 = "CC BY 4.0, https://creativecommons.org/licenses/by/4.0/";

}  // namespace

std::vector<PublicSet> public_sets() {
  return {
      {.name = "snips",
       .title = "SNIPS: requests to a voice assistant, with intents and slots",
       .authors = "Coucke et al. (2018), in the splits of Goo et al. (2018)",
       .licence = "CC0 1.0 for the original, https://github.com/sonos/nlu-benchmark",
       .sources = {joint_bert("/data/snips", kSnipsFiles)},
       .first_commands = {"reel train {0}/train --dev {0}/dev -o snips.reel",
                          "reel eval snips.reel {0}/test"}},
      {.name = "atis",
       .title = "ATIS: questions about flights, with intents and slots",
       .authors = "Hemphill et al. (1990), in the splits of Goo et al. (2018)",
       .licence =
           "none is given for this copy; the Linguistic Data Consortium licenses the original",
       .sources = {joint_bert("/data/atis", kAtisFiles)},
       .first_commands = {"reel train {0}/train --dev {0}/dev -o atis.reel",
                          "reel eval atis.reel {0}/test"}},
      {.name = "banking77",
       .title = "BANKING77: questions to a bank, with 77 intents",
       .authors = "Casanueva et al. (2020); train_5 and train_10 as published by Zhang et al.",
       .licence = kCcBy4,
       .sources = {poly_ai("/banking_data", kBankingFiles),
                   {"jianguoz/Few-Shot-Intent-Detection",
                    "fa9553312b1dba54b1be0aae2d30b13171f898e5", "/Datasets/BANKING77",
                    kFewShotFiles}},
       .first_commands = {"reel train {0}/train.csv -o banking77.reel",
                          "reel eval banking77.reel {0}/test.csv"}},
      {.name = "clinc150",
       .title = "CLINC150: 150 intents, and queries that are out of scope",
       .authors = "Larson et al. (2019)",
       .licence = "CC BY 3.0, https://creativecommons.org/licenses/by/3.0/",
       .sources = {{"clinc/oos-eval", "828f8093932c8fe6ca7936c3d2e52903b1c523de", "/data",
                    kClincFiles}},
       .first_commands = {"reel train {0}/data_full.json -o clinc150.reel",
                          "reel eval clinc150.reel {0}/data_full.json"}},
      {.name = "nlupp",
       .title = "NLU++: banking and hotels, with several intents a text and slots with values",
       .authors = "Casanueva et al. (2022)",
       .licence = kCcBy4,
       .sources = {poly_ai("/nlupp/data", kNluppFiles)},
       .first_commands = {"reel crossval {0}/banking --protocol 20-fold"}},
      {.name = "ud-ewt",
       .title = "UD English EWT, release 2.16: web text with parts of speech",
       .authors = "Silveira et al. (2014)",
       .licence = "CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/",
       .sources = {{"UniversalDependencies/UD_English-EWT",
                    "4c89b5833a70aa5ed3a00bad2f23f57992cc7df8", "", kTreebankFiles}},
       .first_commands = {"reel train {0}/en_ewt-ud-train.conllu --dev {0}/en_ewt-ud-dev.conllu "
                          "-o tagger.reel",
                          "reel eval tagger.reel {0}/en_ewt-ud-test.conllu"}},
      {.name = "tinyshakespeare",
       .title = "tinyshakespeare: running text from the plays",
       .authors = "William Shakespeare, gathered by A. Karpathy",
       .licence = "public domain",
       .sources = {{"karpathy/char-rnn", "6f9487a6fe5b420b7ca9afb0d7c078e37c1d1b4e",
                    "/data/tinyshakespeare", kShakespeareFiles}},
       .first_commands = {"reel lm train {0}/input.txt -o shakespeare.reel",
                          "reel lm sample shakespeare.reel"}},
  };
}

std::string credit_of(const PublicSet& set) {
  std::string credit =
      fmt::format("{}\nBy:      {}\nLicence: {}\n", set.title, set.authors, set.licence);
  for (const PinnedSource& source : set.sources) {
    credit += fmt::format("From:    https://github.com/{}/tree/{}{}\n", source.repository,
                          source.commit, source.folder);
  }
  return credit;
}

}  // namespace reel::downloads
