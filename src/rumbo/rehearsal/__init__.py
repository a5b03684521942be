"""Running a workflow over the real audience on a virtual clock, sending and changing nothing."""
