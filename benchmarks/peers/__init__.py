"""The reference workloads in other frameworks. From benchmarks/, run one as `python -m peers.torch_peer --help`."""
