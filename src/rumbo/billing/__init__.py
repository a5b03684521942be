"""Plans, their enforcement, and paying for them through Stripe. All of it is off by default."""
