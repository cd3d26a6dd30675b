"""Whether a text or a failure is one of the known bugs. docs/search.md explains the method.

    vocabulary   the words that people use for one symptom, or for one thing
    terms        reads a text: its terms, stacks, symptoms, packages and versions
    packages     which families and builds those are
    bugs         what each known bug can be found by
    index        the one matcher
    recognition  puts a triage's failure to it, and adds what the bisection measured

The page's reading.js and search.js are the same in JavaScript. They get every pattern, word and number from
`BugIndex.document`, and a test holds their answers equal to these.
"""
