"""lmteach beside its peers. `make bench` runs everything; `make bench ONLY=anova` a part."""
