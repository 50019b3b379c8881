"""The sandboxed process in which untrusted code runs, and the grader's control of it.

`sandbox` builds the command that starts a `worker`, and `isolation` keeps workers apart. The
`supervisor` sends one requests and enforces the limits. `execute` takes a notebook through it,
while the `recorder` notes the working results, which come back as `packing` describes.
"""
