"""The one place that knows how Marian, T5/mT5 and the LSTM differ. `spec` and `tokenizer` import no torch."""
