# Fills in what R prints and computes for each case: Rscript oracle.R DATA_FOLDER CASES.json
suppressMessages({library(jsonlite); library(car); library(multcomp); library(emmeans); library(sandwich); library(splines)})
args <- commandArgs(TRUE)
options(useFancyQuotes = FALSE, width = 250, warn = -1)
icuSetCollate(locale = "en_US")

factors <- fromJSON(file.path(args[1], "factors.json"))
for (path in list.files(args[1], "csv$", full.names = TRUE)) {
  name <- sub(".csv$", "", basename(path))
  d <- read.csv(path, check.names = FALSE)
  for (column in names(factors[[name]]))
    d[[column]] <- with(factors[[name]][[column]], factor(d[[column]], levels, ordered = ordered))
  assign(name, d)
}
originals <- file.path(args[1], "..", "originals")
if (dir.exists(originals)) {
  spider <- read.csv(file.path(originals, "spider_wolff_gorb_2013.csv"), skip = 1, stringsAsFactors = TRUE)
  mice <- read.csv(file.path(originals, "femaleMiceWeights.csv"), stringsAsFactors = TRUE)
  htwt <- davis
  htwt[12, 2:3] <- htwt[12, 3:2]
}

shown <- function(x) paste(capture.output(print(x)), collapse = "\n")
columns <- function(m, names) setNames(lapply(seq_along(names), function(j) unname(m[, j])), names)
tests <- c("estimate", "std_error", "statistic", "p_value")
coefficient_table <- function(fit) {
  m <- coef(summary(fit))
  c(list(term = names(coef(fit))), columns(m[match(names(coef(fit)), rownames(m)), , drop = FALSE], tests))
}

printed <- function(fit) {
  old <- options(width = 80); on.exit(options(old))
  list(text = shown(fit), table = coefficient_table(fit))
}
summarised <- function(fit) list(text = shown(summary(fit)), table = coefficient_table(fit))
tidied <- function(fit) list(table = coefficient_table(fit))
unnamed <- function(fit) list(table = coefficient_table(fit)[-1])
design <- function(X) list(table = columns(X, colnames(X)), all_columns = TRUE)
glanced <- function(fit) with(summary(fit), list(table = list(
  r_squared = r.squared, adj_r_squared = adj.r.squared, sigma = sigma, statistic = fstatistic[[1]],
  df = fstatistic[[2]], log_lik = c(logLik(fit)), aic = AIC(fit), bic = BIC(fit), deviance = deviance(fit),
  df_residual = df.residual(fit), nobs = nobs(fit))))
influenced <- function(fit) list(table = columns(
  cbind(fitted(fit), resid(fit), hatvalues(fit), rstandard(fit), rstudent(fit), cooks.distance(fit)),
  c("fitted", "resid", "hat", "std_resid", "student_resid", "cooks_d")))
intervals <- function(m) list(table = columns(m, c("conf_low", "conf_high")))
predicted <- function(m) list(table = columns(m, c("fit", "lower", "upper")))
robust <- function(fit, type) list(table = columns(lmtest::coeftest(fit, vcovHC(fit, type)), tests))
sequential <- function(a) list(text = shown(a), table = c(
  list(term = rownames(a)), columns(as.matrix(a), c("df", "sum_sq", "mean_sq", "statistic", "p_value"))))
compared <- function(a) list(text = shown(a), table =
  columns(as.matrix(a), c("df_residual", "rss", "df", "sum_sq", "statistic", "p_value")))
marginal <- function(formula, data, type) {
  old <- options(contrasts = c("contr.sum", "contr.poly")); on.exit(options(old))
  a <- Anova(lm(formula, data), type = type)
  a <- a[rownames(a) != "(Intercept)", ]
  list(table = c(list(term = rownames(a)), columns(as.matrix(a), c("sum_sq", "df", "statistic", "p_value"))))
}
contrasted <- function(fit, a, b) with(contrast::contrast(fit, a, b), list(table = list(
  estimate = unname(Contrast), std_error = unname(SE), conf_low = unname(Lower), conf_high = unname(Upper),
  statistic = unname(testStat), df = rep(df.residual, length(SE)), p_value = unname(2 * pt(-abs(testStat), df.residual)))))
hypotheses <- function(fit, linfct, rhs = 0, adjust = "single-step") {
  set.seed(1)
  sampled <- adjust == "single-step" && NROW(linfct) > 1
  how <- if (sampled) adjusted(adjust, maxpts = 2e6, abseps = 1e-5) else adjusted(adjust)
  s <- summary(if (is.character(linfct)) glht(fit, linfct) else glht(fit, linfct, rhs = rhs), how)$test
  out <- list(table = columns(cbind(s$coefficients, s$sigma, s$tstat, s$pvalues), tests))
  if (sampled) out$atol <- list(p_value = 5e-4)
  out
}
joint <- function(fit, hypothesis) {
  a <- linearHypothesis(fit, hypothesis)[2, ]
  list(table = list(df = a$Df, df_residual = a$Res.Df, statistic = a$F, p_value = a$`Pr(>F)`))
}
averaged <- function(fit, by) list(table = c(list(term = fit$xlevels[[by]]), columns(
  as.matrix(summary(emmeans(fit, by))[c("emmean", "SE", "lower.CL", "upper.CL")]),
  c("estimate", "std_error", "conf_low", "conf_high"))))
paired <- function(fit, by) {
  s <- summary(pairs(emmeans(fit, by)), infer = TRUE)
  term <- c(combn(fit$xlevels[[by]], 2, function(pair) paste(pair[2], "-", pair[1])))
  list(table = list(term = term, estimate = -s$estimate, std_error = s$SE, conf_low = -s$upper.CL, conf_high = -s$lower.CL,
                    p_value = s$p.value), atol = list(p_value = 1e-6), rtol = 1e-4)
}
correlated <- function(t) list(text = shown(t), table = Filter(length, list(
  estimate = unname(t$estimate), statistic = unname(t$statistic), p_value = t$p.value,
  conf_low = t$conf.int[1], conf_high = t$conf.int[2])))
inflated <- function(fit) {
  v <- as.matrix(vif(fit))
  list(table = list(term = rownames(v), vif = unname(v[, 1])))
}
powered <- function(fit) {
  y <- model.response(model.frame(fit))
  y <- y / exp(mean(log(y)))
  profile <- function(l) -length(y) / 2 * log(sum(qr.resid(fit$qr, bcPower(y, l))^2))
  best <- optimize(profile, c(-3, 3), maximum = TRUE, tol = 1e-10)
  edge <- function(to) uniroot(function(l) profile(l) - best$objective + qchisq(.95, 1) / 2,
                               sort(c(best$maximum, to)), tol = 1e-10)$root
  list(table = list(estimate = best$maximum, conf_low = edge(-5), conf_high = edge(5)), rtol = 1e-4,
       atol = list(estimate = 1e-5))
}

dropped <- function(fit) {
  a <- drop1(fit, test = "F")
  list(text = shown(a), table = c(list(term = rownames(a)), columns(as.matrix(a), c("df", "sum_sq", "rss", "aic", "statistic", "p_value"))))
}
stepped <- function(formula, data, direction, criterion) {
  full <- do.call(lm, list(formula, data))
  start <- if (direction == "forward") update(full, . ~ 1) else full
  scope <- reformulate(labels(terms(full)))
  step(start, scope, direction = direction, trace = 0, k = if (criterion == "bic") log(nobs(full)) else 2)
}
subsets <- function(formula, data, method) {
  s <- summary(leaps::regsubsets(formula, data, nvmax = 99, method = method))
  list(table = list(size = seq_along(s$rss), rss = s$rss, r_squared = s$rsq, adj_r_squared = s$adjr2, cp = s$cp))
}
validated <- function(formula, data, folds = seq_len(nrow(data))) {
  y <- model.response(model.frame(formula, data))
  misses <- lapply(unique(folds), function(k) y[folds == k] - predict(lm(formula, data[folds != k, ]), data[folds == k, ]))
  list(table = list(mse = mean(unlist(misses)^2)))
}
tested <- function(t, atol = 1e-10) list(table = list(statistic = unname(t$statistic), p_value = unname(t$p.value)), atol = list(p_value = atol))
outlying <- function(fit) with(outlierTest(fit, cutoff = Inf, n.max = 1), list(table = list(
  statistic = unname(rstudent), p_value = min(1, bonf.p, na.rm = TRUE))))
with_vcov <- function(fit, V, df = df.residual(fit)) list(table = columns(lmtest::coeftest(fit, V, df), tests))
clustered <- function(fit, labels) with_vcov(fit, vcovCL(fit, labels, type = "HC1"), length(unique(labels)) - 1)
gridded <- function(grid) {
  s <- summary(grid)
  list(table = list(estimate = s[[attr(s, "estName")]], conf_low = s$lower.CL, conf_high = s$upper.CL))
}
# emmeans gives earlier minus later, or earlier over later; `turn` reverses that.
differenced <- function(grid, turn = `-`, ...) {
  s <- summary(pairs(grid, ...))
  list(table = list(estimate = turn(s[[attr(s, "estName")]]), p_value = s$p.value), atol = list(p_value = 1e-6))
}
against <- function(fit, by) {
  set.seed(1)
  s <- summary(glht(fit, do.call(mcp, setNames(list("Dunnett"), by))), adjusted(maxpts = 2e6, abseps = 1e-5))$test
  list(table = columns(cbind(s$coefficients, s$sigma, s$tstat, s$pvalues), tests), atol = list(p_value = 5e-4))
}

cases <- lapply(read_json(args[2]), function(case) {
  if (is.null(case[["r"]])) return(case)
  answer <- tryCatch(suppressMessages(eval(str2lang(case[["r"]]))), error = function(e) message("Dropped ", case[["r"]], ": ", e$message))
  if (is.null(answer) || any(vapply(answer$table, is.null, TRUE))) return(NULL)
  answer$table <- lapply(answer$table, I)
  c(case[intersect(c("group", "python", "r", "warns"), names(case))], answer)
})
lines <- vapply(Filter(length, cases), toJSON, "", auto_unbox = TRUE, digits = I(13), na = "null")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), args[2])
