\name{learning_rate_schedule_cosine_decay}
\alias{learning_rate_schedule_cosine_decay}
\alias{learning_rate_schedule_cosine_decay_restarts}
\alias{learning_rate_schedule_exponential_decay}
\alias{learning_rate_schedule_inverse_time_decay}
\alias{learning_rate_schedule_piecewise_constant_decay}
\alias{learning_rate_schedule_polynomial_decay}
\title{Learning-Rate Schedules}
\description{
Rates that change from step to step, for an optimizer's \code{learning_rate}.
}
\usage{
learning_rate_schedule_cosine_decay(initial_learning_rate, decay_steps,
  alpha = 0, warmup_target = NULL, warmup_steps = 0)
learning_rate_schedule_cosine_decay_restarts(initial_learning_rate,
  first_decay_steps, t_mul = 2, m_mul = 1, alpha = 0)
learning_rate_schedule_exponential_decay(initial_learning_rate, decay_steps,
  decay_rate, staircase = FALSE)
learning_rate_schedule_inverse_time_decay(initial_learning_rate, decay_steps,
  decay_rate, staircase = FALSE)
learning_rate_schedule_piecewise_constant_decay(boundaries, values)
learning_rate_schedule_polynomial_decay(initial_learning_rate, decay_steps,
  end_learning_rate = 1e-4, power = 1, cycle = FALSE)
}
\arguments{
  \item{initial_learning_rate, end_learning_rate}{The first rate and the last.}
  \item{decay_steps, first_decay_steps}{The length of the decay, or of its first period.}
  \item{alpha}{The last rate, as a share of the highest.}
  \item{warmup_target, warmup_steps}{A rate to rise to first, and in how many steps.}
  \item{t_mul, m_mul}{Factors for the length and the height of each next period.}
  \item{decay_rate}{How much the rate falls in \code{decay_steps}.}
  \item{staircase}{Whether it falls only after whole periods.}
  \item{boundaries, values}{The steps after which the rate changes, and the rates, of which there is one more.}
  \item{power}{Of the polynomial.}
  \item{cycle}{Whether it starts again after \code{decay_steps}.}
}
\value{
A description of the schedule.
}
\examples{
optimizer_adam(learning_rate_schedule_cosine_decay(0.01, decay_steps = 1000))
}
