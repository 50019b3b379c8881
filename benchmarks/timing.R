# The R side of timing.py: reads plan.json in the working folder, and writes seconds.json.
plan <- jsonlite::fromJSON("plan.json")
d <- read.csv("text.csv")
numbers <- file("numbers", "rb")
for (name in plan$numeric) d[[name]] <- readBin(numbers, "double", nrow(d))
close(numbers)
d <- d[plan$names]
invisible(eval(str2expression(plan$setup)))

now <- function() as.numeric(Sys.time())
best_time <- function(job) {
  work <- str2expression(job)
  best <- Inf
  runs <- 0
  deadline <- now() + plan$seconds
  while (runs < (if (is.finite(best) && best > 3) 1 else 3) || now() < deadline) {
    began <- now()
    eval(work, globalenv())
    best <- min(best, now() - began)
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
