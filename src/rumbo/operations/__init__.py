"""For whoever runs the installation: metrics, readiness, rate limits, backups and checks."""
