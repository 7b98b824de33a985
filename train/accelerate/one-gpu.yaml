# Lorelingo picks the precision itself: bf16 where the device has it, else float32.
compute_environment: LOCAL_MACHINE
distributed_type: "NO"
num_processes: 1
