"""What this worker reports to Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

REQUEST_SECONDS = Histogram(
    "seed_agents_request_seconds",
    "Time to answer an action. That of a message includes its turn.",
    ["action", "status"],
    buckets=(0.002, 0.01, 0.05, 0.25, 1, 5, 30, 120),
)
SOCKETS = Gauge("seed_agents_sockets", "Open subscription sockets.")
RUN_CHANGES = Counter("seed_agents_run_changes", "Runs that were claimed, parked or ended.", ["status"])
RUNS_HERE = Gauge("seed_agents_runs_executing", "Runs that this worker is executing.")
LEADING = Gauge("seed_agents_leader", "1 in the worker that serves schedules, feeds and chat channels.")
