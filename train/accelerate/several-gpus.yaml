# Set --num_processes to the number of GPUs. With no GPU, the processes share the CPU.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 2
gpu_ids: all
