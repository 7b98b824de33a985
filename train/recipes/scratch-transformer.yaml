# A Transformer from nothing, on a CSV of novels. Each novel stays in one split.
#   lorelingo train scratch-transformer --data novels.csv -o adapters/novels
base: scratch:transformer
from: zh
to: en
