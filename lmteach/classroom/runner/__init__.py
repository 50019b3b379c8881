"""The sandboxed process in which untrusted code runs, and the grader's control of it.

`sandbox` builds the command that starts a `worker`, and `isolation` keeps workers apart. The
`supervisor` sends one requests and enforces the limits. `execute` takes a notebook through it.
Answers and working results come back as `packing` describes.
"""
