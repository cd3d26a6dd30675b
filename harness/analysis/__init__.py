"""All that is concluded from records. Pure: records in, conclusions out.

Each module builds on those before it:

    symptoms    what one record shows
    standings   where one build stands with one bug
    findings    a bug's windows in one family's history
    overview    all the findings of a set of results, by repro and by bug
    by_build    which bugs each build has
    advice      a build to pin, as an environment that was run
    moves       whether to move from a build, where to, and at what cost
    summaries   whether a bug is open or fixed, and what the newest builds have

The rest answer one question each: what changed between two runs (changes), whether a header expected a record
(surprises), what a triage's runs come to (attempts), which bugs an environment has (diagnosis), and whether a text or
a failure is a known bug (known/).
"""
