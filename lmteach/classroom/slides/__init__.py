"""`lmteach course slides`: lectures and tutorials, from notebooks to pages that need no network."""
