"""Follow-through marks: an answer scores if it is right given the student's own earlier results.

The master's solution is replayed with some of the student's results in place of its own. That
happens in a second sandbox, which holds the answers and runs none of the student's code.

- `outline` finds where the master makes each result, and what depends on it.
- `replay` runs the master with the student's results carried in, and charges each mistake once.
- `stand_ins` puts those results in the form that the master's code expects, and says which would
  make the later questions too easy to count.
"""
