# Two processes on one machine's CPU. It shows that a distributed run works, and is no faster.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_CPU
num_machines: 1
num_processes: 2
use_cpu: true
