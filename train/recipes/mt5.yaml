# JSON pairs, filtered by length and meaning: mT5 from Chinese to English.
#   lorelingo train mt5 --data pairs.json -o adapters/mt5
base: google/mt5-small
from: zh
to: en
max_length: 400
min_similarity: 0.5
validations: 10
