\name{doctor}
\alias{list_devices}
\alias{doctor}
\alias{print.oribi_doctor_report}
\title{Devices and Their Set-Up}
\description{
\code{doctor} checks drivers, libraries and devices in child processes, and names the cause and the fix of each
fault.
}
\usage{
list_devices()
doctor(require = character(), bench = FALSE, timeout = 60)
\method{print}{oribi_doctor_report}(x, ...)
}
\arguments{
  \item{require}{What must work besides the CPU: \code{"cuda"}, \code{"cudnn"}, \code{"opencl"} or a device's name.}
  \item{bench}{Whether to time each device too.}
  \item{timeout}{Seconds after which a check counts as hung.}
  \item{x}{A report.}
  \item{\dots}{Unused.}
}
\value{
\code{list_devices} gives a data frame with a row for the CPU and for each GPU. \code{doctor} gives a report: a list
of \code{ok}, \code{summary}, and the data frames \code{findings}, \code{devices} and \code{timings}.
}
\examples{
list_devices()
\donttest{doctor()}
}
