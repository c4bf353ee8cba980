// A small convnet that sorts texts: film reviews by verdict or, offline, sayings by topic. Its vocabulary is saved with
// it, so `oribi predict FILE --text "..."` reads raw text. Run it with --help for its flags.
#include <oribi/oribi.hpp>

#include "support/example.hpp"

using namespace oribi;

int main(int argc, char** argv) {
  return example::run(argc, argv, [](example::Session& session) {
    auto [train, test] = session.texts();

    TextVectorization words({.max_tokens = 10000, .output_sequence_length = train.name() == "imdb" ? 400 : 64});
    words.adapt(train);

    Sequential model{
        words,
        Embedding(words.vocabulary_size(), 64),
        Dropout(0.5),
        Conv1D(128, 3, {.activation = "relu"}),
        GlobalMaxPooling1D(),
        Dropout(0.5),
        Dense(std::ssize(train.class_names()), {.activation = "softmax"}),
    };
    model.compile({.optimizer = Adam({.learning_rate = 0.003}),
                   .loss = SparseCategoricalCrossentropy(),
                   .metrics = {"accuracy"}});
    model.fit(train, session.apply_flags(model, {.batch_size = 32, .epochs = 6, .validation_data = test}));
  });
}
