"""Cell in, outcome out: the locker, the judge, the policy for repeats, and the one loop."""
