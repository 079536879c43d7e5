"""kube-scheduler: the cycle, the queue, preemption, and a plugin for each of upstream's."""
