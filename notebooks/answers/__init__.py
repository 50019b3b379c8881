"""Each chapter's exercises, problems and drills. `lmteach.answers` imports them."""
