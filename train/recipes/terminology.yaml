# A tab-separated corpus and a term dictionary: an adapter that obeys terms.
#   lorelingo train terminology --data train.txt --glossary en-zh.dic -o adapters/terms
base: Helsinki-NLP/opus-mt-en-zh
from: en
to: zh-Hans
expand_contractions: true
term_share: 0.5
