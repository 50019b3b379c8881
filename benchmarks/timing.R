# The R side of timing.py: reads plan.json in the working folder, and writes seconds.json.
plan <- jsonlite::fromJSON("plan.json")
d <- read.csv("text.csv")
numbers <- file("numbers", "rb")
for (name in plan$numeric) d[[name]] <- readBin(numbers, "double", nrow(d))
close(numbers)
d <- d[plan$names]
invisible(eval(str2expression(plan$setup)))

now <- function() as.numeric(Sys.time())
processor <- function() sum(proc.time()[c("user.self", "sys.self")])
best_time <- function(job) {
  work <- str2expression(job)
  best <- Inf
  runs <- 0
  deadline <- now() + plan$seconds
  while (runs < (if (is.finite(best) && best > 3) 1 else 3) || now() < deadline) {
    # The processor's time comes in milliseconds, so quick work is repeated until it has taken 50.
    clock <- if (plan$by_processor) processor else now
    began <- clock()
    repeats <- 0
    while (repeats == 0 || (plan$by_processor && clock() - began < 0.05)) {
      eval(work, globalenv())
      repeats <- repeats + 1
    }
    best <- min(best, (clock() - began) / repeats)
    runs <- runs + 1
  }
  best
}

sink(nullfile())
seconds <- vapply(plan$jobs, function(job) tryCatch(
  suppressWarnings(suppressMessages(best_time(job))),
  error = function(e) { message("R skipped ", job, ": ", conditionMessage(e)); NA_real_ }), 0)
sink()
jsonlite::write_json(unname(seconds), "seconds.json", digits = NA, na = "null")
