written <- function(...) oribi:::json_object(list(...))
read_back <- function(...) oribi:::from_json(written(...))

test("doubles keep every bit through JSON", {
  x <- c(rnorm(1000) * 10^runif(1000, -300, 300), 0.1 + 0.2, 5e-324, .Machine$double.xmax, 2^53 + 2)
  stopifnot(identical(read_back(x = x, one = 1 / 3), list(x = x, one = 1 / 3)))
  stopifnot(identical(read_back(count = 100000L)$count, 1e5))
})

test("JSON spells lists, gaps and infinities as the library does", {
  stopifnot(
    written() == "{}",
    written(a = list(), b = numeric(), c = NULL) == '{"a":[],"b":[],"c":null}',
    written(units = 3, shape = 3, vocabulary = "a") == '{"units":3,"shape":[3],"vocabulary":["a"]}',
    written(a = -Inf, shape = c(NA, NaN, Inf)) == '{"a":"-inf","shape":[null, null, "inf"]}',
    written(a = matrix(1:4, 2), b = factor("x")) == '{"a":[[1,3],[2,4]],"b":"x"}'
  )
  refused(written(rate = NaN), "`rate` is NA")
  refused(written(a = 1, a = 2), "a name of its own")
})

test("words stay words through JSON", {
  for (words in list(c("NA", "Inf", "NaN"), c("caf\u00e9", "\U1F600", "\"\\\n\001</"))) {
    stopifnot(identical(read_back(words = words)$words, words))
  }
  stopifnot(read_back(word = iconv("caf\u00e9", "UTF-8", "latin1"))$word == "caf\u00e9")
})
