# For each source language, the words that show a term to be used as a verb or as a noun. Model-written.
# A language that is not here has its terms matched wherever they stand.
en:
  noun_after: a an the this these those my your his her its our their thy every each any some no another of with from
    in into on at by for
  verb_after: will shall must can cannot could should would may might do does did don't doesn't didn't won't can't
    couldn't shouldn't wouldn't mustn't let's please never 'll 'd
  subjects: i we you they ye thou
  singular_subjects: he she it
  relatives: who which
  # At the start of a clause or after one of these, a word is a verb if an object follows it.
  clause_openers: to and or but then just now so us not
  objects: a an the this these those my your his her its our their me him us them it you yourself yourselves up out off
    away
  participle: ing
  plural: s|en|i|ae
  regular_plurals: s es
