"""Label metrics at each threshold, and the choice of one."""
