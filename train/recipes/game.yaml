# A game's dump, with one tree per language: Japanese and English to Traditional Chinese.
#   lorelingo train game --data languages.zip -o adapters/game
# The base cannot write Chinese. Training adds the characters that it lacks.
base: Helsinki-NLP/opus-mt-ja-en
from: [ja, en]
to: zh-Hant
rank: 64
