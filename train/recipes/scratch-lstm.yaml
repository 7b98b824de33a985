# A small LSTM with attention, on Tatoeba's pairs: a baseline to compare with.
#   lorelingo train scratch-lstm --data cmn.txt -o adapters/lstm
base: scratch:lstm
from: en
to: zh-Hans
