# On each machine, add --machine_rank N --main_process_ip ADDRESS. All need the same output folder.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 2
num_processes: 4
gpu_ids: all
machine_rank: 0
main_process_port: 29500
rdzv_backend: static
same_network: true
