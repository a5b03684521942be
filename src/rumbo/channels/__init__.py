"""What a channel needs of the rest of the project: push follows who owns each device."""
