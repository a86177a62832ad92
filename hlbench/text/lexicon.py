"""The English word lists that segmentation and span search rely on."""


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


#: Abbreviations that lead into what follows, so their full stop never ends a sentence.
LEADING_ABBREVIATIONS = _words("""
    adm approx brig capt cf cmdr col cpl det dr e.g eq eqn eqs fig figs ft gen gov hon i.e insp lt
    maj messrs mr mrs ms msgr mt pfc pp prof pvt rep reps resp rev sen sens sgt spc supp supt v viz
    vol vols vs
""")

#: Abbreviations that may also be the last word of a sentence.
TRAILING_ABBREVIATIONS = _words("""
    al apr ariz assn aug ave blvd bros calif cir co colo conn corp ct dec dept esq etc feb fla ibid
    inc jan jr ltd mich minn nov oct okla sep sept sr st tenn univ
""")

#: Ordinary words that are abbreviations only before a number: "No. 5", "Art. 12".
NUMBERING_WORDS = _words("""
    alg app art ch chap cl ed ex id mar no nos op para pt pub ref refs reg sec sect stat tab thm
""")

#: Words whose capital letter shows that a sentence starts, since they are never names.
SENTENCE_OPENERS = _words("""
    a after although an and as at because before but during for he her here his how however i if in
    it its many meanwhile most my now on one our she since so some that the their then there these
    they this those we what when while who why yet you
""")

#: A span that ends on one of these words has a dangling end.
DANGLING_WORDS = _words("the a an of to in and or but for on at by with from that as")

#: Function words, which say little about what a text is about.
STOP_WORDS = DANGLING_WORDS | _words("""
    's 'd 'll 'm 're 've n't about after again against all also am any are be because been before
    being between both can could did do does down during each had has have having he her here hers
    him his how i if into is it its just me more most my no nor not now off only other our out over
    own s same she should so some such t than their them then there these they this those through
    too under until up us very was we were what when where which while who whom why will would you
    your
""")

#: What treebank tokenizers write in place of brackets, lower-cased.
TREEBANK_BRACKETS = {
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
}
